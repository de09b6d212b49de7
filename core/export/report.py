"""An incident report: one printable HTML file. It is written from the facts alone, so no tone can enter it."""

import base64
import hashlib
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

import cv2
import jinja2

from roadscribe.core.errors import ClipError
from roadscribe.core.export.options import Span, export_span
from roadscribe.core.export.timeline import Happening, circumstances, happenings
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.scene import Scene
from roadscribe.core.settings import ASSETS
from roadscribe.core.video.decode import frames_at

MAX_STILLS, SPREAD_STILLS = 8, 6
JPEG_QUALITY = 95
# The key event's first and last stills lie from one to three seconds from its peak.
NEAR_SECONDS, FAR_SECONDS = 1.0, 3.0
SOURCES = {"tracks": "Object tracking", "vision": "Vision model", "user": "The person reporting"}


def render_report(scene: Scene, span: Span | None) -> Work[str]:
    clip, ranked = scene.clip, happenings(scene)
    digest, size = yield from _fingerprint(clip.path)
    moments, stills = _moments(scene, ranked, span), []
    with closing(frames_at(clip, list(moments))) as frames:
        for frame in frames:
            bgr = cv2.cvtColor(frame.picture, cv2.COLOR_RGB2BGR)
            _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
            stills.append((frame.time, moments[frame.time], base64.b64encode(jpeg.tobytes()).decode()))
            yield Progress("Taking stills", len(stills) / len(moments))
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "export"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    # Whoever gets the report has the original file, so times are on its clock and not a trim's.
    pages.filters["in_file"] = lambda seconds: _tenths(clip.offset + seconds)
    return pages.get_template("report.html").render(
        scene=scene,
        happenings=sorted(ranked, key=lambda one: one.event.peak),
        # That we saw nothing unusual is no evidence that nothing was, and must not be signed for.
        circumstances=[fact for fact in circumstances(scene) if fact.key != "calm" or fact.source == "user"],
        stills=stills,
        sources=SOURCES,
        digest=digest,
        size=size,
        made=datetime.now().astimezone(),
    )


def _fingerprint(path: Path) -> Work[tuple[str, int]]:
    digest = hashlib.sha256()
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            while block := file.read(2**24):
                digest.update(block)
                yield Progress("Reading the original", file.tell() / size)
    except OSError as error:
        raise ClipError(f"{path} cannot be read: {str(error.strerror).lower()}.") from None
    return digest.hexdigest(), size


def _moments(scene: Scene, ranked: Sequence[Happening], span: Span | None) -> dict[float, str]:
    """Each still's time and title. Where we found nothing, or the user says where to look, most are evenly spread."""
    if not ranked or not ranked[0].matters or span not in (None, "event"):
        start, end = export_span(scene, "whole" if span in (None, "event") else span)
        spread = (start + (end - start) * (number + 0.5) / SPREAD_STILLS for number in range(SPREAD_STILLS))
        within = [one for one in ranked if one.matters and start <= one.event.peak <= end]
        peaks = {round(one.event.peak, 1): one.sentences[0] for one in within[: MAX_STILLS - SPREAD_STILLS]}
        return {round(time, 1): "" for time in spread} | peaks
    key = ranked[0].event
    before = key.peak - min(max(key.peak - key.start, NEAR_SECONDS), FAR_SECONDS)
    after = key.peak + min(max(key.end - key.peak, NEAR_SECONDS), FAR_SECONDS)
    moments = [(before, "Before"), (after, "After"), (key.peak - NEAR_SECONDS / 2, "Just before")]
    moments += [(one.event.peak, one.sentences[0]) for one in ranked[: MAX_STILLS - len(moments)]]
    return {round(min(max(time, 0.0), scene.clip.duration), 1): title for time, title in moments}


def _tenths(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
