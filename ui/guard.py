"""What a request must pass before Gradio sees it.

Left alone, Gradio fetches any public address that a visitor names as a file, serves every upload, stores copies of a
session's values on request, and reads bodies of any size.
"""

import json
import re
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roadscribe.core import public as core
from roadscribe.ui.rates import RateError, Rates, address_of
from roadscribe.ui.uploads import Uploads

MAX_BODY_BYTES = 2**18
API_PREFIX = "/gradio_api/"
STATIC_FILES = ("/assets/", "/static/")
# Gradio's routes that the page, the API and MCP use. Outside the prefix lie only the page and its static files.
OPEN_ROUTES = re.compile(
    r"(app_id|call|cancel|heartbeat|info|mcp|openapi\.json|queue|reset|run|startup-events|theme\.css|upload_progress)(/|$)"
)


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, served: Path, uploads: Uploads, rates: Rates) -> None:
        self._app, self._served, self._uploads, self._rates = app, served, uploads, rates

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        answer: Response | Receive
        request = Request(scope, receive)
        try:
            answer = await self._screen(request)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            answer = _refusal(request, error.detail, error.status_code)
        except RateError as error:
            answer = _refusal(request, str(error), 429, {"Retry-After": str(error.seconds)})
        except core.RoadscribeError as error:
            answer = _refusal(request, str(error), 507)
        if isinstance(answer, Response):
            return await answer(scope, receive, send)
        return await self._app(scope, answer, send)

    async def _screen(self, request: Request) -> Response | Receive:
        """Our own answer, or the request's body for Gradio to answer."""
        _, in_api, route = request.scope["path"].partition(API_PREFIX)
        reading = request.method in ("GET", "HEAD")
        if request.method == "HEAD" and request.scope["path"] == "/":
            # Gradio refuses to start unless this takes under 3 s, which rendering the page on a busy machine does not.
            return Response(media_type="text/html")
        if not request.scope["path"].startswith(STATIC_FILES):
            self._rates.spend("requests", address_of(request))
        if reading and not in_api:
            return request.receive
        if route == "upload" and request.method == "POST":
            return JSONResponse(await self._uploads.receive(request))
        if reading and route.startswith("file="):
            file = Path(route.removeprefix("file="))
            if not file.is_relative_to(self._served) or ".." in file.parts:
                raise HTTPException(403, "That file is not served.")
        elif not OPEN_ROUTES.match(route):
            raise HTTPException(404, "There is nothing at that address.")
        return await self._checked_body(request)

    async def _checked_body(self, request: Request) -> Receive:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY_BYTES:
                raise HTTPException(413, f"A request can hold at most {MAX_BODY_BYTES // 1024} KB; upload files first.")
        try:
            json.loads(body or "null", object_hook=self._names_only_uploads)
        except (ValueError, RecursionError):
            raise HTTPException(400, "The request is not valid JSON.") from None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await request.receive()

        return again

    def _names_only_uploads(self, fields: dict[str, Any]) -> None:
        """Gradio takes an object with a path, anywhere in any input, for a file to open or fetch."""
        if isinstance(path := fields.get("path"), str) and not self._uploads.holds(path):
            raise HTTPException(400, "Only an uploaded file can be used; the server opens no other path or address.")


def _refusal(request: Request, sentence: str, status: int, headers: dict[str, str] | None = None) -> Response:
    # Gradio's page shows an upload's answer as it is. Of any other, it reads `error`, and the Python client `detail`.
    if request.scope["path"].endswith("/upload"):
        return PlainTextResponse(sentence, status, headers)
    return JSONResponse({"error": sentence, "detail": sentence}, status, headers)
