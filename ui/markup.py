"""The one way that text becomes HTML: a template that escapes every value."""

import jinja2

from roadscribe.core import public as core
from roadscribe.ui.files import url_of
from roadscribe.ui.records import track_of

PAGE_ASSETS = core.ASSETS / "page"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE_ASSETS / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "clock": core.clock,
    "url": url_of,
    "track": track_of,
    "kind": lambda actor: actor.subtype or actor.kind,
    "colour": lambda actor: core.COLOURS[core.colour_of(actor)],
    "percent": lambda share: f"{min(max(share, 0), 1):.0%}",
    "along": lambda seconds, duration: f"{min(max(seconds / duration, 0), 1):.2%}",
    "grounding": lambda name: name.capitalize() if name in ("auto", "none") else name.upper(),
}


def html(template: str, **values: object) -> str:
    # Half an emoji, which a browser can send, would make the update impossible to encode.
    return _TEMPLATES.get_template(f"{template}.html").render(values).encode(errors="replace").decode()
