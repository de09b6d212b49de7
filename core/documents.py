"""JSON files: the versioned ones that users save, and the records that they bring."""

import json
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from roadscribe.core.errors import RoadscribeError, explain


def write_document(fields: dict[str, Any], path: Path, failure: type[RoadscribeError]) -> Path:
    text = json.dumps(fields, ensure_ascii=False) + "\n"
    return write_file(text.encode(errors="backslashreplace"), path, failure)


def write_file(content: bytes, path: Path, failure: type[RoadscribeError]) -> Path:
    """Written beside `path` and renamed, so that a full disk cannot spoil an earlier copy."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise failure(f"{path} cannot be written: {str(error.strerror).lower()}.") from None
    return path


def read_document[T](
    path: Path,
    kind: str,
    version: int,
    build: Callable[[dict[str, Any]], T],
    failure: type[RoadscribeError],
    max_megabytes: float,
) -> T:
    try:
        if path.stat().st_size > max_megabytes * 2**20:
            raise failure(f"{path.name} is larger than a {kind} can be ({max_megabytes:g} MB).")
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise failure(f"{path} cannot be read: {str(error.strerror).lower()}.") from None
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise failure(f"{path.name} is not valid JSON: {error}.") from None
    if not isinstance(fields, dict) or fields.get("format") != f"roadscribe {kind}":
        raise failure(f"{path.name} is not a Roadscribe {kind}.")
    if fields.get("version") not in range(1, version + 1):
        raise failure(
            f"{path.name} is a {kind} of version {fields.get('version')!r}, and this Roadscribe reads up to {version}."
        )
    try:
        return build(fields)
    except ValidationError as error:
        problem = explain(error)
    except KeyError as error:
        problem = f"{error} is missing"
    except (TypeError, ValueError) as error:
        problem = str(error).rstrip(".")
    raise failure(f"{path.name} is not a usable {kind}: {problem}.")


def read_json[T](path: Path, shape: TypeAdapter[T]) -> T:
    return _validated(read_text(path), shape, str(path))


def read_json_lines[T](path: Path, shape: TypeAdapter[T]) -> list[T]:
    lines = enumerate(read_text(path).split("\n"), 1)
    return [_validated(line, shape, f"{path}, line {number}") for number, line in lines if line.strip()]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RoadscribeError(f"{path} cannot be read: {str(error.strerror).lower()}.") from None
    except UnicodeError:
        raise RoadscribeError(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def _validated[T](text: str, shape: TypeAdapter[T], where: str) -> T:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise RoadscribeError(f"{where}: {explain(error)}.") from None
