"""The one reader of ROADSCRIBE_* variables."""

from pathlib import Path
from typing import Literal

import joblib
import platformdirs
import psutil
from pydantic import Field, HttpUrl, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from roadscribe.core.errors import SettingsError

ASSETS = Path(__file__).resolve().parent.parent / "assets"
PUBLIC_LIMITS = {"max_megabytes": 200, "max_minutes": 3, "max_side": 4096}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ROADSCRIBE_", env_ignore_empty=True, frozen=True)

    space_id: str | None = Field(default=None, validation_alias="SPACE_ID")
    max_megabytes: PositiveFloat = 2048
    max_minutes: PositiveFloat = 30
    max_side: PositiveInt = 8192
    # joblib heeds container quotas, and a second thread on one core does not help.
    threads: PositiveInt = Field(
        default_factory=lambda: min(joblib.cpu_count(), psutil.cpu_count(logical=False) or 1024)
    )
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("roadscribe"))
    runtime: Literal["auto", "openvino", "torch"] = "auto"
    detector: str = "detr"
    model: str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    adapter: str = "tone"
    vision_adapter: str | None = None
    judge_url: HttpUrl | None = None
    judge_key: SecretStr | None = None


def load_settings() -> Settings:
    """Read the environment. On a Space, limits that the host has not set are the public ones."""
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"ROADSCRIBE_{first['loc'][0]}".upper()
        raise SettingsError(f"{name} is {first['input']!r}: {first['msg'].lower()}.") from None
    if not settings.space_id:
        return settings
    return settings.model_copy(update={k: v for k, v in PUBLIC_LIMITS.items() if k not in settings.model_fields_set})
