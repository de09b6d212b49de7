"""Starts the page and its API."""

import ctypes
import logging
import os
import platform
import signal
import tempfile
import threading
import time
from pathlib import Path

from starlette.middleware import Middleware

from roadscribe.core import public as core
from roadscribe.ui import gpu
from roadscribe.ui.endpoints import add_endpoints
from roadscribe.ui.guard import Guard
from roadscribe.ui.leftovers import Leftovers
from roadscribe.ui.markup import PAGE_ASSETS
from roadscribe.ui.page import build_page
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.rates import Rates
from roadscribe.ui.theme import STYLESHEETS, theme
from roadscribe.ui.turns import MAX_WAITING
from roadscribe.ui.uploads import Uploads
from roadscribe.ui.visitors import Visitors

LOOPBACK = ("127.0.0.1", "localhost", "::1", "[::1]")
SPARE_THREADS = 60
SWEEP_SECONDS = 20
MAX_QUEUED = 500


def serve(host: str = "127.0.0.1", port: int | None = None, open_browser: bool = False) -> None:
    """Serve until interrupted. The page answers at once, and the models load behind it."""
    if host not in LOOPBACK and not os.environ.get("ROADSCRIBE_PUBLIC"):
        os.environ["ROADSCRIBE_PUBLIC"] = "1"
    settings, preparation = core.load_settings(), Preparation()
    if port is not None and not 0 < port < 2**16:
        raise core.SettingsError(f"The port must be from 1 to 65535, not {port}.")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that visitors' files are still deleted.
    if settings.zero_gpu:
        # There, only models that this thread loads before the launch ever reach the GPU.
        gpu.start()
        core.finish(core.preparing())
        preparation.progress = None
    with tempfile.TemporaryDirectory(prefix="roadscribe-", ignore_cleanup_errors=True) as folder:
        root, rates = Path(folder).resolve(), Rates(settings)
        visitors, uploads = Visitors(root), Uploads(root, settings, rates)
        os.environ["GRADIO_TEMP_DIR"] = str(uploads.folder)
        # Gradio would keep 10,000 calls' statistics, which we never show, and sum them all up after each call.
        os.environ["GRADIO_ANALYTICS_MAX_EVENTS"], os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = "1", str(2**62)
        page = build_page(visitors, preparation, settings)
        add_endpoints(page, uploads, root / "calls", rates)
        guard = Middleware(Guard, served=visitors.served, uploads=uploads, rates=rates)
        try:
            _, url, _ = page.queue(max_size=MAX_QUEUED, api_open=False).launch(
                server_name=host,
                server_port=port,
                inbrowser=open_browser,
                prevent_thread_lock=True,
                quiet=True,
                theme=theme(),
                css_paths=STYLESHEETS,
                favicon_path=PAGE_ASSETS / "icon.svg",
                allowed_paths=[str(visitors.served)],
                app_kwargs={"middleware": [guard]},
                max_file_size=int(settings.max_megabytes * 2**20),
                # Each visitor with work in hand, and each call in the line, holds a thread that mostly sleeps.
                max_threads=settings.max_visitors + settings.max_analyses + MAX_WAITING + SPARE_THREADS,
                state_session_capacity=5 * settings.max_visitors,
                footer_links=["api"],
                run_history=False,
                enable_monitoring=False,
                mcp_server=True,
                share=False,
                ssr_mode=False,
            )
        except OSError:
            where = f"{host}:{port}" if port else host
            raise core.SettingsError(f"The page cannot be served at {where}; choose another host or port.") from None
        leftovers = Leftovers(page, visitors)
        print(f"Roadscribe is at {url} (Ctrl+C stops it)", flush=True)
        if preparation.progress:
            preparation.start()
        seconds = min(SWEEP_SECONDS, 60 * settings.keep_minutes)
        swept = seconds, visitors, uploads, leftovers
        threading.Thread(target=_sweep, args=swept, name="sweep", daemon=True).start()
        try:
            page.block_thread()
        finally:
            visitors.close()


def _sweep(seconds: float, *owners: Visitors | Uploads | Leftovers) -> None:
    while True:
        time.sleep(seconds)
        for owner in owners:
            try:
                owner.sweep()
            except Exception:
                logging.getLogger("roadscribe").exception("Old files could not be deleted")
        # glibc keeps what each thread has freed, so frames and attention caches would pile up over the visits.
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
