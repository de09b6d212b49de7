"""Starts the page."""

import os
import signal
import tempfile
import threading
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.markup import PAGE_ASSETS
from roadscribe.ui.page import build_page
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.theme import STYLESHEETS, theme
from roadscribe.ui.visitors import Visitors

# Each visitor with work in hand holds one thread that mostly sleeps.
MAX_THREADS = 200


def serve(host: str = "127.0.0.1", port: int | None = None, open_browser: bool = False) -> None:
    """Serve until interrupted. The page answers at once, and the models load behind it."""
    settings = core.load_settings()
    if port is not None and not 0 < port < 2**16:
        raise core.SettingsError(f"The port must be from 1 to 65535, not {port}.")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that visitors' files are still deleted.
    with tempfile.TemporaryDirectory(prefix="roadscribe-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        os.environ["GRADIO_TEMP_DIR"] = str(root / "uploads")
        visitors, preparation = Visitors(root), Preparation()
        page = build_page(visitors, preparation, settings)
        try:
            _, url, _ = page.launch(
                server_name=host,
                server_port=port,
                inbrowser=open_browser,
                prevent_thread_lock=True,
                quiet=True,
                theme=theme(),
                css_paths=STYLESHEETS,
                favicon_path=PAGE_ASSETS / "icon.svg",
                allowed_paths=[str(visitors.served)],
                max_file_size=int(settings.max_megabytes * 2**20),
                max_threads=MAX_THREADS,
                footer_links=[],
                run_history=False,
                enable_monitoring=False,
                mcp_server=False,
                share=False,
                ssr_mode=False,
            )
        except OSError:
            where = f"{host}:{port}" if port else host
            raise core.SettingsError(f"The page cannot be served at {where}; choose another host or port.") from None
        print(f"Roadscribe is at {url} (Ctrl+C stops it)", flush=True)
        preparation.start()
        try:
            page.block_thread()
        finally:
            visitors.close()
