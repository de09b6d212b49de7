"""Ties panels to visitors.

A listener only changes the visitor's state, and returns at once. One stream a tab then sends whichever displays have
changed until the work is done. With a single stream, an old run's words cannot land on top of a new one's.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.blocks import Block
from gradio.events import Dependency

from roadscribe.ui.files import url_of
from roadscribe.ui.markup import PAGE_ASSETS
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.rates import address_of
from roadscribe.ui.state import State
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.visitors import Visitors
from roadscribe.ui.worker import sentence_for

Values = dict[Block, Any]
# The data-* attributes of the element that was used, and its `value`.
Fields = Mapping[str, str]

FRAME_SECONDS = 0.08
UNLISTED: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}


@dataclass(frozen=True)
class Display:
    component: gr.HTML
    render: Callable[..., str]
    select: Callable[[State], tuple[Any, ...]]


class Wiring:
    def __init__(self, visitors: Visitors, preparation: Preparation) -> None:
        self.preparation = preparation
        self._visitors = visitors
        self._displays: list[Display] = []
        self._typed: list[gr.Textbox] = []
        self._actions: dict[str, Callable[[Visitor, Fields], object]] = {}
        script = (PAGE_ASSETS / "page.js").read_text(encoding="utf-8")
        # Invisible. Its script raises `submit` for an action, `release` for a slider, `clear` to delete the
        # visitor's data, and `tick` to wake the stream.
        self.bridge = gr.HTML(js_on_load=script, elem_classes="unseen")
        self._link = gr.Textbox(visible="hidden", elem_classes="unseen", container=False)

    def display[*Parts](
        self, name: str, render: Callable[[*Parts], str], select: Callable[[State], tuple[*Parts]]
    ) -> None:
        """Place HTML that is rendered again whenever the selected parts of the state change."""
        self._displays.append(Display(static(render(*select(State())), name), render, select))

    def action(self, name: str, handler: Callable[[Visitor, Fields], object]) -> None:
        """Answer the elements marked `data-act=name` in any display."""
        self._actions[name] = handler

    def typed(self, *boxes: gr.Textbox) -> None:
        """These hold the visitor's own words, and are emptied with the rest of their data."""
        self._typed += boxes

    def on(
        self,
        triggers: Sequence[Any],
        handler: Callable[[Visitor, Values], Values | None],
        inputs: Sequence[Block] = (),
        outputs: Sequence[Block] = (),
    ) -> Dependency:
        """Answer Gradio controls. Calls never overlap, and the last one sees the controls' last values."""

        def listener(request: gr.Request, *values: Any) -> Any:
            given = dict(zip(inputs, values, strict=True))
            return self._apply(request, lambda visitor: handler(visitor, given)) or (gr.skip() if outputs else None)

        wires: dict[str, Any] = {"inputs": list(inputs), "outputs": list(outputs), **UNLISTED}
        return _then_wake(gr.on(triggers, listener, queue=False, trigger_mode="always_last", **wires))

    def on_upload(
        self,
        picker: gr.File | gr.UploadButton,
        handler: Callable[[Visitor, Path], Values | None],
        outputs: Sequence[Block] = (),
    ) -> Dependency:
        return self.on_uploads(picker, lambda visitor, paths, _: handler(visitor, paths[0]), (), outputs)

    def on_uploads(
        self,
        picker: gr.File | gr.UploadButton,
        handler: Callable[[Visitor, list[Path], Values], Values | None],
        inputs: Sequence[Block] = (),
        outputs: Sequence[Block] = (),
    ) -> Dependency:
        """The handler gets files in the visitor's own folder, and the picker is emptied for the next."""

        def uploaded(visitor: Visitor, values: Values) -> Values | None:
            sent, kept = values[picker] if picker.file_count == "multiple" else [values[picker]], []
            with ExitStack() as refused:
                for upload in sent:
                    kept.append(visitor.files.keep(upload))
                    refused.callback(visitor.files.forget, kept[-1])
                updates = handler(visitor, kept, values)
                refused.pop_all()
                return updates

        received = self.on([picker.upload], uploaded, [picker, *inputs], outputs)
        emptied: Dependency = received.then(None, None, picker, js="() => null", **UNLISTED)
        return emptied

    def on_download(self, button: gr.Button, save: Callable[[Visitor], Path]) -> None:
        def link(request: gr.Request) -> str:
            path = self._apply(request, save)
            return url_of(path) if path else ""

        saved = _then_wake(button.click(link, None, self._link, queue=False, **UNLISTED))
        saved.then(None, self._link, js="(url) => { roadscribe.download(url) }", **UNLISTED)

    def connect(self, page: gr.Blocks) -> None:
        """Call once all panels are placed."""

        def act(request: gr.Request, event: gr.EventData) -> None:
            fields = {str(name): str(value) for name, value in event.fields.items()}
            self._apply(request, lambda visitor: self._actions[fields["act"]](visitor, fields))

        def follow(request: gr.Request) -> Iterator[Values]:
            yield from self._changes(self._visitors.of(_session(request), address_of(request)))

        def leave(request: gr.Request) -> None:
            self._visitors.leave(_session(request))

        def delete(visitor: Visitor, _: Values) -> Values:
            visitor.leave()
            return dict.fromkeys(self._typed, "")

        self.on([self.bridge.clear], delete, outputs=self._typed)
        _then_wake(self.bridge.submit(act, queue=False, trigger_mode="multiple", **UNLISTED))
        displays = [display.component for display in self._displays]
        triggers = [page.load, self.bridge.tick]
        gr.on(triggers, follow, None, displays, trigger_mode="always_last", concurrency_limit=None, **UNLISTED)
        page.unload(leave)

    def _apply[T](self, request: gr.Request, change: Callable[[Visitor], T]) -> T | None:
        visitor = self._visitors.of(_session(request), address_of(request))
        with visitor.lock:
            visitor.update(problem=None)
            try:
                return change(visitor)
            except Exception as error:
                visitor.update(problem=sentence_for(error))
                return None

    def _changes(self, visitor: Visitor) -> Iterator[Values]:
        # It ends when idle: a browser allows six connections to a host, and each tab holds one already.
        sent: Values = {}
        while True:
            loading, state = self.preparation.progress, visitor.state
            changes: Values = {}
            for display in self._displays:
                if (parts := display.select(state)) != sent.get(display.component):
                    sent[display.component], changes[display.component] = parts, display.render(*parts)
            if changes:
                yield changes
            if not state.jobs and not loading:
                return
            time.sleep(FRAME_SECONDS)


def static(markup: str, name: str | None = None) -> gr.HTML:
    return gr.HTML(markup, elem_id=name, elem_classes="own", js_on_load=None, apply_default_css=False)


def _then_wake(listener: Dependency) -> Dependency:
    woken: Dependency = listener.then(None, js="() => { roadscribe.wake() }", **UNLISTED)
    return woken


def _session(request: gr.Request) -> str:
    if not request.session_hash:
        raise gr.Error("This request comes from no open page.", print_exception=False)
    return request.session_hash
