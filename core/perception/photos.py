"""The user's reference photos: whose they are, and the one face in each."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import FaceFinder, Picture
from roadscribe.core.errors import ClipError, SceneError
from roadscribe.core.scene.actors import checked_name
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip

# Photos by name, or a folder of them.
People = Mapping[str, Sequence[str | Path] | str | Path] | str | Path

MAX_PHOTOS = 2000
SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".heic", ".heif", ".avif", ".tif", ".tiff"}
# The finder misses a face that fills a large picture, so a smaller one is tried next.
SIDES = (720, 320)
_COPY_NUMBER = re.compile(r"[ _-]+\d+$| ?\(\d+\)$|(?<=[a-z]{2})\d$")
_CAMERA_NAME = re.compile(r"(img|dsc[fn]?|pxl|mvimg|image|photo|screenshot|whatsapp image)?([\W_]*\d.*)?", re.I)


def photos_by_name(people: People) -> dict[str, list[Path]]:
    photos: dict[str, list[Path]] = {}
    for name, given in people.items() if isinstance(people, Mapping) else _in_folder(Path(people)):
        paths = [Path(one) for one in ([given] if isinstance(given, str | Path) else given)]
        files = [file for path in paths for file in (_photos_in(path) if path.is_dir() else [path])]
        if not files:
            raise SceneError(f"No photo was given for {name}.")
        # macOS spells a file name's accents as separate characters.
        photos.setdefault(checked_name(unicodedata.normalize("NFC", name)), []).extend(files)
    if (count := sum(map(len, photos.values()))) > MAX_PHOTOS:
        raise SceneError(f"There are {count} reference photos, and the limit is {MAX_PHOTOS}.")
    return photos


def face_in(photo: Path, name: str, finder: FaceFinder) -> tuple[Picture, sv.Detections]:
    """The upright photo, and its only face."""
    for side in SIDES:
        picture = _read(photo, side)
        if len(faces := finder.find(picture)):
            break
    if len(faces) > 1:
        raise SceneError(f"{photo.name} shows {len(faces)} faces; give a photo of {name} alone.")
    if not len(faces):
        raise SceneError(f"No face was found in {photo.name}; give a photo of {name} facing the camera.")
    return picture, faces


def _read(photo: Path, side: int) -> Picture:
    """With a border, since a face that touches the edges is missed."""
    # Phones store these as tiles, of which the decoder gives only the first.
    if photo.suffix.lower() in (".heic", ".heif"):
        raise SceneError(f"{photo.name} is a HEIC photo, which cannot be read; save it as JPEG or PNG.")
    try:
        (frame,) = frames_at(open_clip(photo), [0.0], max_side=side)
    except ClipError as error:
        raise SceneError(re.sub(r"(?<= a )video\b", "photo", str(error))) from None
    border = max(frame.picture.shape) // 6
    padded = cv2.copyMakeBorder(frame.picture, border, border, border, border, cv2.BORDER_REPLICATE)
    return np.asarray(padded, dtype=np.uint8)


def _in_folder(folder: Path) -> list[tuple[str, Sequence[Path]]]:
    """Ada/any.jpg, Ada.jpg, Ada_2.jpg and "Ada (2).jpg" are all of Ada."""
    found: list[tuple[str, Sequence[Path]]] = [
        (inner.name, photos) for inner in _entries(folder) if inner.is_dir() and (photos := _photos_in(inner))
    ]
    for photo in _photos_in(folder):
        if _CAMERA_NAME.fullmatch(photo.stem):
            raise SceneError(f"{photo.name} does not say who it shows; call it NAME{photo.suffix}, or put it in NAME/.")
        found.append((_COPY_NUMBER.sub("", photo.stem), [photo]))
    if not found:
        raise SceneError(f"{folder} holds no photos; add NAME.jpg, or a folder NAME of photos, for each person.")
    return found


def _photos_in(folder: Path) -> list[Path]:
    return [file for file in _entries(folder) if file.suffix.lower() in SUFFIXES and not file.is_dir()]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX", "@eaDir")))
    except OSError as error:
        raise SceneError(f"The folder {folder} cannot be read: {str(error.strerror).lower()}.") from None
