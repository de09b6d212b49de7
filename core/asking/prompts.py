"""The texts in assets/prompts/identity.toml."""

import tomllib

from roadscribe.core.settings import ASSETS

PROMPTS = tomllib.loads((ASSETS / "prompts" / "identity.toml").read_text(encoding="utf-8"))
