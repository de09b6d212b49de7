"""Where a clip comes from: an upload or an example, and its trim. Several go to a batch."""

from pathlib import Path

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.jobs.batches import add_clips
from roadscribe.ui.markup import html
from roadscribe.ui.state import Footage
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Values, Wiring, static
from roadscribe.ui.work import BUILT_IN

EXAMPLES = {
    BUILT_IN: Footage("A city street", credit="Ultralytics' sample photo (AGPL-3.0)", example=BUILT_IN),
    **{name: Footage(clip.title, credit=clip.credit, example=name) for name, clip in core.OPEN_CLIPS.items()},
}


def build(wiring: Wiring, settings: core.Settings) -> None:
    # Not gr.Video, which needs ffprobe and would hand the browser containers that it cannot play.
    with gr.Row(elem_id="uploads"):
        upload = gr.File(label="Upload a clip", show_label=False, elem_id="upload")
        several = gr.UploadButton("Several clips…", size="sm", file_count="multiple", elem_id="several")
    static(html("examples", built_in=BUILT_IN, clips=core.OPEN_CLIPS, settings=settings))
    wiring.display("trim", render_trim, lambda state: (state.footage,))
    wiring.on_upload(upload, _uploaded)
    wiring.on_uploads(several, lambda visitor, paths, _: add_clips(visitor, paths))
    wiring.action("example", lambda visitor, fields: visitor.open(EXAMPLES[fields["name"]]))
    wiring.action("trim", _trim)


def render_trim(footage: Footage | None) -> str:
    return html("trim", footage=footage)


def seconds_in(text: str) -> float | None:
    """A time written as 75, 1:15 or 0:01:15.5; None when blank."""
    if not text.strip():
        return None
    try:
        parts = [float(part) for part in text.split(":")]
    except ValueError:
        parts = []
    if not 0 < len(parts) <= 3 or not all(0 <= part < 10**6 for part in parts):
        raise core.ClipError(f"{text[:20]!r} is not a time; write one like 75 or 1:15.")
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


def _uploaded(visitor: Visitor, path: Path) -> Values | None:
    visitor.open(Footage(path.name, path))
    return None


def _trim(visitor: Visitor, fields: Fields) -> None:
    visitor.trim(seconds_in(fields["start"]) or 0.0, seconds_in(fields["end"]))
