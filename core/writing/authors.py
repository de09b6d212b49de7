"""What the chain needs of a writer, and the small writer's way of doing it."""

from collections.abc import Generator
from typing import Protocol

import numpy as np

from roadscribe.core.backends.language import LanguageModel, TokenTree
from roadscribe.core.progress import relay
from roadscribe.core.writing import script
from roadscribe.core.writing.drafting import Candidate, Drafter
from roadscribe.core.writing.requirements import Requirements
from roadscribe.core.writing.trimmings import Trimmings, trim

# Yields the leading draft so far, and returns the candidates that meet the requirements.
Drafting = Generator[str, None, list[Candidate]]


class Author(Protocol):
    def style(self) -> Drafting: ...

    def personality(self, draft: Candidate) -> Drafting: ...

    def trim(self, draft: Candidate) -> Generator[None, None, Trimmings]: ...


class ScriptAuthor:
    """The tone adapter, going on with the script that it was trained on."""

    def __init__(self, model: LanguageModel, requirements: Requirements, random: np.random.Generator) -> None:
        self._tree, self._vocabulary = TokenTree(model), model.vocabulary
        self._requirements, self._random = requirements, random
        self._drafter = Drafter(self._tree, model.vocabulary, requirements, random)

    def style(self) -> Drafting:
        brief, vocabulary = self._requirements.brief, self._vocabulary
        lines = [script.OPENING, *map(script.fact_line, brief.facts)]
        lines.append(script.style_line(brief.tone.style, brief.tone.first_person, brief.details))
        prompt = [vocabulary.start, *(token for line in lines for token in vocabulary.encode(line))]
        root = yield from relay(self._tree.read(prompt), lambda _: "")
        return (yield from self._drafter.draft(root))

    def personality(self, draft: Candidate) -> Drafting:
        lines = script.LINE_END, script.voice_line(self._requirements.brief.tone.personality)
        (root,), _ = self._tree.grow([(draft.branch, [t for line in lines for t in self._vocabulary.encode(line)])])
        return (yield from self._drafter.draft(root))

    def trim(self, draft: Candidate) -> Generator[None, None, Trimmings]:
        return trim(self._tree, draft.branch, self._vocabulary, self._requirements, self._random)
