"""Drops what Gradio keeps of a closed tab: its controls' last values, and the updates that it never collected."""

import gradio as gr

from roadscribe.ui.visitors import Visitors


class Leftovers:
    def __init__(self, page: gr.Blocks, visitors: Visitors) -> None:
        self._page, self._visitors = page, visitors
        self._gone: set[str] = set()
        # Not at once: Gradio stores the tab's state again after the call that tells us it has closed.
        visitors.on_leave = self._gone.add

    def sweep(self) -> None:
        state, queue = self._page.state_holder, self._page._queue
        running = {event.session_hash for event in queue.event_ids_to_events.copy().values()}
        for session in self._gone - running:
            self._gone.remove(session)
            if session in self._visitors:  # Its connection came back.
                continue
            for kept in (
                state.session_data,
                state.time_last_used,
                queue.pending_messages_per_session,
                queue.pending_event_ids_session,
            ):
                kept.pop(session, None)
