"""A client for any OpenAI-compatible server. It streams, can be stopped while it waits, and never shows its key."""

import asyncio
import ipaddress
import json
import re
import threading
from collections.abc import AsyncIterator, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic import HttpUrl, SecretStr

from roadscribe.core.errors import ModelError
from roadscribe.core.progress import Progress, finish, relay

POLL_SECONDS = 0.05
CONNECT_SECONDS = 10
# Far more than any reply that we ask for.
MAX_REPLY_CHARACTERS = 50_000
MAX_QUOTED_CHARACTERS = 200

# Text, or a list of parts that are text or pictures.
Content = str | Sequence[Mapping[str, Any]]

_THINKING = re.compile(r"^\s*<think>.*?(?:</think>|$)", re.DOTALL)


@dataclass
class Reply:
    """Grows as the server streams."""

    content: str = ""
    reasoned: bool = False
    finish_reason: str | None = None
    log_probabilities: list[float] = field(default_factory=list)
    # The tokens that it might have opened with, and their log-probabilities.
    openings: list[tuple[str, float]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _THINKING.sub("", self.content).strip()

    def add(self, choice: Mapping[str, Any]) -> None:
        part = choice.get("delta") or choice.get("message") or {}
        self.content += part.get("content") or ""
        self.reasoned |= bool(part.get("reasoning_content") or part.get("reasoning") or _THINKING.match(self.content))
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        for token in (choice.get("logprobs") or {}).get("content") or ():
            if not self.log_probabilities and not self.reasoned:
                self.openings = [(str(top["token"]), float(top["logprob"])) for top in token.get("top_logprobs") or ()]
            self.log_probabilities.append(float(token["logprob"]))


def is_on_this_machine(url: HttpUrl) -> bool:
    try:
        return ipaddress.ip_address(str(url.host).strip("[]")).is_loopback
    except ValueError:
        return url.host == "localhost"


class Client:
    def __init__(self, title: str, url: HttpUrl, key: SecretStr | None, model: str, timeout: float) -> None:
        """`title` opens every error, as in "The model server". `timeout` is the seconds that a whole reply may take."""
        self._title, self._model, self._timeout = title, model, timeout
        # People give the host alone, the API's root or the whole endpoint.
        root = (url.path or "").rstrip("/").removesuffix("/chat/completions") if url.path != "/" else "/v1"
        self._endpoint = httpx.URL(str(url)).copy_with(path=f"{root}/chat/completions")
        self._headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        self._secrets = [
            key.get_secret_value() if key else "",
            self._endpoint.password,
            *self._endpoint.params.values(),
        ]
        self._tls = httpx.create_ssl_context()
        # A proxy would carry frames off the machine.
        self._heeds_proxies = not is_on_this_machine(url)

    def wait_for(self, content: Content, options: Sequence[Mapping[str, Any]]) -> list[Reply]:
        return finish(relay(self.ask(content, options), lambda _: Progress(self._title, 0)))

    def ask(self, content: Content, options: Sequence[Mapping[str, Any]]) -> Generator[str, None, list[Reply]]:
        """Send one user turn with each set of options, all at once, since few servers heed `n`.

        Yields the first reply's text so far, also while nothing comes. Closing the generator hangs up.
        """
        turn = {"model": self._model, "messages": [{"role": "user", "content": content}], "stream": True}
        replies, stop = [Reply() for _ in options], threading.Event()
        # A loop of its own, as the caller's thread may be running one already.
        thread = ThreadPoolExecutor(1)
        exchange = thread.submit(asyncio.run, self._exchange([{**turn, **one} for one in options], replies, stop))
        thread.shutdown(wait=False)
        try:
            while not wait([exchange], POLL_SECONDS).done:
                yield replies[0].text
        finally:
            stop.set()
        exchange.result()
        yield replies[0].text
        return replies

    async def _exchange(self, bodies: list[dict[str, Any]], replies: list[Reply], stop: threading.Event) -> None:
        timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
        async with httpx.AsyncClient(verify=self._tls, trust_env=self._heeds_proxies, timeout=timeout) as http:
            tasks = [asyncio.create_task(self._receive(http, *pair)) for pair in zip(bodies, replies, strict=True)]
            try:
                while not stop.is_set():
                    done, pending = await asyncio.wait(tasks, timeout=POLL_SECONDS)
                    for task in done:
                        task.result()
                    if not pending:
                        break
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _receive(self, http: httpx.AsyncClient, body: dict[str, Any], reply: Reply) -> None:
        # No error is chained to its cause, which may hold the address or the headers.
        try:
            async with asyncio.timeout(self._timeout):
                await self._post(http, body, reply)
        except TimeoutError:
            raise self._error(f"did not finish its reply in {self._timeout:g} s (ROADSCRIBE_SERVER_TIMEOUT)") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if untrusted else "check that it is running, and its address"
            raise self._error(f"cannot be reached; {cause}") from None
        except httpx.HTTPError:
            raise self._error("broke off its reply") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._error("did not reply in OpenAI's format; check its address, which often ends in /v1") from None
        if reply.reasoned and not reply.text:
            raise self._error("spent its reply on reasoning; serve an instruct model, or turn reasoning off")

    async def _post(self, http: httpx.AsyncClient, body: dict[str, Any], reply: Reply) -> None:
        async with http.stream("POST", self._endpoint, json=body, headers=self._headers) as response:
            if response.is_success:
                return await self._read(response, reply)
            await response.aread()
        if "logprobs" in body and "logprobs" in response.text:  # Some servers refuse what others ignore.
            return await self._post(http, {key: value for key, value in body.items() if "logprobs" not in key}, reply)
        raise self._refusal(response)

    async def _read(self, response: httpx.Response, reply: Reply) -> None:
        if "event-stream" not in response.headers.get("content-type", ""):
            return self._take(await response.aread(), reply)
        async for line in _lines(response):
            name, _, value = (part.strip() for part in line.partition(":"))
            if (name, value) == ("data", "[DONE]"):
                return None
            if name == "error":
                raise self._error(f"failed{self._quoted(value)}")
            if name == "data" and value:
                self._take(value, reply)
        if not reply.finish_reason:
            raise self._error("broke off its reply")
        return None

    def _take(self, event: str | bytes, reply: Reply) -> None:
        fields = json.loads(event)
        if fields.get("error"):
            raise self._error(f"failed{self._quoted(event)}")
        for choice in fields["choices"][:1]:
            reply.add(choice)
        if len(reply.content) > MAX_REPLY_CHARACTERS:
            raise self._error(f"sent more than {MAX_REPLY_CHARACTERS:,} characters")

    def _refusal(self, response: httpx.Response) -> ModelError:
        status = response.status_code
        if status in (401, 403):  # Its own words are left out: they often quote part of the key.
            return self._error(f"{'refused the key' if self._headers else 'wants a key'} (HTTP {status})")
        problems = {404: f"has no such address, or no model {self._model}", 429: "is busy or out of quota"}
        problem = "redirects elsewhere; give its final address" if 300 <= status < 400 else problems.get(status)
        return self._error(f"{problem or 'failed'} (HTTP {status}){self._quoted(response.content)}")

    def _quoted(self, body: str | bytes) -> str:
        """The message in an error's JSON, wherever vLLM, Ollama or llama.cpp put it."""
        try:
            found = json.loads(body)
        except ValueError:
            return ""
        while isinstance(found, dict):
            found = found.get("error") or found.get("message") or found.get("detail")
        if not isinstance(found, str):
            return ""
        for secret in filter(None, self._secrets):
            found = found.replace(secret, "…")
        return ": " + " ".join(found.split())[:MAX_QUOTED_CHARACTERS].rstrip(".")

    def _error(self, problem: str) -> ModelError:
        return ModelError(f"{self._title} {problem}.")


async def _lines(response: httpx.Response) -> AsyncIterator[str]:
    """httpx's own would also break at U+2028, which JSON may hold."""
    rest = ""
    async for text in response.aiter_text():
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            yield line
    yield rest
