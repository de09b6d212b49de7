"""Serves the page from a plain checkout, as a Hugging Face Space does."""

import os

from roadscribe.ui.server import serve

if __name__ == "__main__":
    # A Space sets this, and Gradio reads GRADIO_SERVER_PORT itself.
    serve(host=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))
