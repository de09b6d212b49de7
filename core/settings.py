"""The one reader of ROADSCRIBE_* variables."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

import joblib
import platformdirs
import psutil
from pydantic import (
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from roadscribe.core.errors import SettingsError

ASSETS = Path(__file__).resolve().parent.parent / "assets"
PUBLIC_LIMITS = {
    "max_megabytes": 200,
    "max_minutes": 3,
    "max_side": 6144,  # A phone's 24-megapixel photo, or an action camera's 5.3K.
    "max_work_minutes": 20,
    "max_disk_megabytes": 20_480,
    "clips_per_hour": 200,
    "keep_minutes": 60,
}

Size = Literal["auto", "small", "large"]


@cache
def _cores() -> int:
    """joblib heeds container quotas, and a second thread on one core does not help."""
    return int(min(joblib.cpu_count(), psutil.cpu_count(logical=False) or 1024))


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ROADSCRIBE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    space_id: str | None = Field(default=None, validation_alias="SPACE_ID")
    zero_gpu: bool = Field(default=False, validation_alias="SPACES_ZERO_GPU")
    max_megabytes: PositiveFloat = 2048
    max_minutes: PositiveFloat = 30
    max_side: PositiveInt = 8192
    public: bool = False
    max_work_minutes: PositiveFloat | None = None
    max_disk_megabytes: PositiveFloat | None = None
    clips_per_hour: PositiveInt | None = None
    keep_minutes: PositiveFloat = 24 * 60
    max_visitors: PositiveInt = 100
    max_analyses: PositiveInt = 2
    threads: PositiveInt = Field(default_factory=_cores)
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("roadscribe"))
    runtime: Literal["auto", "openvino", "torch"] = "auto"
    detector: str = "detr"
    faces: str | None = None
    model: str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    adapter: str = "tone"
    vision_adapter: str | None = None
    diffvc: str | None = None
    vision: Size = "auto"
    writer: Size = "auto"
    large_model: str | None = None
    server_url: HttpUrl | None = None
    server_model: str | None = None
    server_key: SecretStr | None = None
    server_timeout: PositiveFloat = 120
    judge_url: HttpUrl | None = None
    judge_key: SecretStr | None = None

    @field_validator("server_key", "judge_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it has a character that no key has")
        return SecretStr(text) if text else None

    @model_validator(mode="after")
    def _names_one_large_model(self) -> Self:
        if bool(self.server_url) != bool(self.server_model):
            raise ValueError("ROADSCRIBE_SERVER_URL and ROADSCRIBE_SERVER_MODEL must be set together")
        if self.server_url and self.large_model:
            raise ValueError("Set ROADSCRIBE_SERVER_URL or ROADSCRIBE_LARGE_MODEL, not both")
        if self.server_url and self.vision_adapter and self.vision != "small":
            raise ValueError("A server cannot load ROADSCRIBE_VISION_ADAPTER; have the server load it, and unset it")
        return self


def load_settings() -> Settings:
    """Read the environment. On a public host, such as a Space, limits that the host has not set are the public ones."""
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        if not first["loc"]:
            raise SettingsError(f"{problem}.") from None
        name = f"ROADSCRIBE_{first['loc'][0]}".upper()
        # An address may hold a password.
        value = "not usable" if name.endswith(("_KEY", "_URL")) else repr(first["input"])
        raise SettingsError(f"{name} is {value}: {problem.lower()}.") from None
    given = settings.model_fields_set
    if not (settings.public if "public" in given else settings.space_id):
        return settings
    return settings.model_copy(update={"public": True} | {k: v for k, v in PUBLIC_LIMITS.items() if k not in given})
