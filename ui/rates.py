"""Who is asking, and how often they may."""

import ipaddress
import math
import time
from contextlib import suppress

import gradio as gr
import limits
from starlette.requests import HTTPConnection

from roadscribe.core import public as core

# Each move of a control is two or three requests.
REQUESTS_A_MINUTE = 3000
CAPTIONS_PER_CLIP = 5


class RateError(core.RoadscribeError):
    def __init__(self, what: str, seconds: float) -> None:
        self.seconds = max(1, math.ceil(seconds))
        super().__init__(f"The limit here is {what}; try again in {math.ceil(self.seconds / 60)} min.")


class Rates:
    """Counts for each address. Only a public host has any, unless `clips_per_hour` is set."""

    def __init__(self, settings: core.Settings) -> None:
        self._limiter = limits.strategies.FixedWindowRateLimiter(limits.storage.MemoryStorage())
        self._limits: dict[str, limits.RateLimitItem] = {}
        if settings.public:
            self._limits["requests"] = limits.RateLimitItemPerMinute(REQUESTS_A_MINUTE)
        if clips := settings.clips_per_hour:
            self._limits["files"] = limits.RateLimitItemPerHour(clips)
            self._limits["API calls"] = limits.RateLimitItemPerHour(CAPTIONS_PER_CLIP * clips)

    def spend(self, what: str, address: str, count: int = 1) -> None:
        limit = self._limits.get(what)
        if limit and not self._limiter.hit(limit, what, address, cost=count):
            reset = self._limiter.get_window_stats(limit, what, address).reset_time
            raise RateError(f"{limit.amount} {what} per {limit.GRANULARITY.name}", reset - time.time())


def address_of(request: HTTPConnection | gr.Request) -> str:
    """The last public address on the request's way. After it come our own proxies; any before it can be forged."""
    peer = request.client.host if request.client else ""
    forwarded = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
    for hop in (peer, *reversed(forwarded)):
        with suppress(ValueError):
            address = ipaddress.ip_address(hop.strip())
            address = getattr(address, "ipv4_mapped", None) or address
            if address.is_global:
                # One home has a whole /64.
                return str(address if address.version == 4 else ipaddress.ip_network((address, 64), strict=False))
    return peer
