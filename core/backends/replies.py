"""What every vision model does alike with its replies."""

import re
from contextlib import closing

from roadscribe.core.backends.seams import Viewing
from roadscribe.core.progress import Progress, Work

MAX_DESCRIPTION_TOKENS = 40
STAGE = "Looking at the scene"


def first_sentence(viewing: Viewing, request: str) -> Work[str]:
    """Empty if the reply does not finish one in time."""
    with closing(viewing.reply(request, MAX_DESCRIPTION_TOKENS)) as reply:
        for step, text in enumerate(reply):
            yield Progress(STAGE, min(1.0, step / MAX_DESCRIPTION_TOKENS))
            if sentence := re.match(r".*?[.!?](?=\s|$)", text, flags=re.DOTALL):
                return sentence[0]
    return ""
