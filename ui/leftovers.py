"""Drops what Gradio keeps of a visitor who has gone: their controls' last values, and updates never collected."""

import gradio as gr

from roadscribe.ui.visitors import Visitors


class Leftovers:
    def __init__(self, page: gr.Blocks, visitors: Visitors) -> None:
        self._page, self._visitors = page, visitors
        self._gone: set[str] = set()
        # Not at once: Gradio stores the tab's state again after the call that tells us it has closed.
        visitors.on_leave = self._gone.add

    def sweep(self) -> None:
        """On the server's own loop, since a call that began midway would find its queue missing."""
        self._page.server.servers[0].get_loop().call_soon_threadsafe(self.free)

    def free(self) -> None:
        state, queue = self._page.state_holder, self._page._queue
        for session in self._gone - {event.session_hash for event in queue.event_ids_to_events.values()}:
            self._gone.remove(session)
            if session not in self._visitors:
                messages, calls = queue.pending_messages_per_session, queue.pending_event_ids_session
                for kept in (state.session_data, state.time_last_used, messages, calls):
                    kept.pop(session, None)
            elif session in state.session_data:  # The tab is still open.
                state.session_data[session].config_values.clear()
