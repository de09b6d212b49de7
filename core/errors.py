"""Errors whose message is one plain sentence that a user can act on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class RoadscribeError(Exception):
    """The page and the command show these without a traceback."""


class ClipError(RoadscribeError):
    """A video cannot be read or written, or is past a limit."""


class ModelError(RoadscribeError):
    """A model cannot be fetched or loaded."""


class SceneError(RoadscribeError, ValueError):
    """A scene cannot be loaded, or changed in the way asked."""


class ToneError(RoadscribeError, ValueError):
    """A tone control has an unknown name or a value out of range."""


class ExportError(RoadscribeError, ValueError):
    """An export cannot be made as asked, or a saved caption cannot be loaded."""


class SettingsError(RoadscribeError, ValueError):
    """A ROADSCRIBE_* variable has a value that cannot be used."""


def explain(error: "ValidationError") -> str:
    """The first thing wrong with a file, and where."""
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    problem = first["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{where}: {problem}" if where else problem
