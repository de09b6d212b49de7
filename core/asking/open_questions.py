"""Questions other than "who": a streamed sentence from the frames and facts, checked word by word."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from roadscribe.core.asking.answers import STAGE, Answer, AnswerSoFar
from roadscribe.core.asking.likeness import best_seen
from roadscribe.core.asking.looks import Looks
from roadscribe.core.asking.prompting import identity_frames, telling_times
from roadscribe.core.asking.prompts import PROMPTS
from roadscribe.core.asking.wording import mentioned
from roadscribe.core.backends.seams import Viewing
from roadscribe.core.grounding.frames import ground
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import PEOPLE, Actor
from roadscribe.core.scene.attributes import checked_description
from roadscribe.core.scene.phrases import noun
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone.claims import claims_in, mentions_in
from roadscribe.core.writing.proper_names import unknown_names, words_of

MAX_TOKENS, MAX_FACTS = 60, 12
UNKNOWN = "The pictures and the facts do not show that."
# No model reports a probability for a whole sentence, so this only marks it as less sure than the facts.
MODEL_CONFIDENCE = 0.5
_UNSEEN = {"injury", "speed", "distance", "intent"}
_BLAME = re.compile(
    r"\b(fault|blame\w*|guilty|liable|responsible|caus(?:ed|es)|illegal\w*|criminal|thief|st(?:ole|eal\w*)|drunk"
    r"|hurt|how fast|what speed|how far)\b",
    re.I,
)
_WHAT_HAPPENS = re.compile(
    r"^(?:what(?:'s| is)? happen\w+|summari[sz]e)(?: (?:in )?(?:the|this) \w+| here| it)?\W*$", re.I
)
_CLOCK = re.compile(r"\d+:\d\d")
_THEY = re.compile(r"^(?:(?:The|This|An?) (?:person|man|woman|{noun})(?: in the (?:image|picture))?|He|She|It)\b")


def cannot_be_seen(text: str, facts: Sequence[str]) -> bool:
    """Whether it turns on blame, injury, speed, distance or intent, of which the facts say nothing."""

    def topics(words: str) -> set[str]:
        return claims_in(words) & _UNSEEN | {word.lower() for word in _BLAME.findall(words)}

    return bool(topics(text) - topics(" ".join(facts)))


def answer_openly(scene: Scene, question: str, looks: Looks) -> Work[Answer]:
    facts = [fact.text for fact in scene.facts]
    if cannot_be_seen(question, facts):
        return Answer(UNKNOWN, None, 1.0)
    # Asked these, a model reports a crash that did not happen, so the facts answer in their own words.
    harm = {mention.claim.name for mention in mentions_in(question) if mention.claim.group == "harm"}
    if harm or _WHAT_HAPPENS.match(question):
        told = [f for f in scene.facts if not harm or harm & claims_in(f.text)][:2]
        return Answer(" ".join(f.text for f in told) or UNKNOWN, None, min((f.confidence for f in told), default=0.5))
    given = [*facts, question, scene.place or "", scene.date or "", *(actor.name or "" for actor in scene.actors)]
    marked, people = mentioned(question, scene.actors)
    actor = max(people[0], key=lambda track: len(track.track)) if len(set(people)) == 1 else None
    if looks.vision.large:
        key = scene.grounding, tuple(actor for actor in scene.actors if actor.name)
        viewing = yield from looks.at_frames(key, lambda: identity_frames(scene, telling_times(scene)))
        request = PROMPTS["open"].format(facts=" ".join(facts[:MAX_FACTS]), question=question)
        return replace((yield from _checked_reply(viewing, request, scene, given, None)), actor=actor)
    # A small model cannot follow labels, so it is shown the one actor, or else told no names that it could misplace.
    if actor:
        (sighting,) = best_seen(scene, actor)
        (viewing,) = yield from looks.at_crops(scene.clip, [sighting])
        request = PROMPTS["about_one"].format(question=re.sub(r"@\d+", f"the {_word_for(actor)}", marked))
        return replace(
            (yield from _checked_reply(viewing, request, scene, given, actor)), actor=actor, time=sighting.time
        )
    times = scene.views[0].times
    viewing = yield from looks.at_frames(times, lambda: ground(scene.clip, (), "none", times))
    plain = scene if people else scene.with_actors([replace(one, name=None) for one in scene.actors])
    request = PROMPTS["open"].format(facts=" ".join(fact.text for fact in plain.facts[:MAX_FACTS]), question=question)
    return (yield from _checked_reply(viewing, request, scene, given, None))


def _checked_reply(
    viewing: Viewing, request: str, scene: Scene, given: Sequence[str], subject: Actor | None
) -> Work[Answer]:
    """Only whole words are shown, and the reply is given up at the first that the user or the facts did not supply."""
    known, times, text = words_of(" ".join(given)), set(_CLOCK.findall(" ".join(given))), ""

    def invents(words: str) -> bool:
        new_times = set(_CLOCK.findall(words)) - times
        # The same check as the sheet's: no harm, and no road user that the tracks lack.
        unseen = mentions_in(words) and not checked_description(words, scene.actors)
        return bool(
            new_times or unseen or any(unknown_names(words, known | {"p", "v"})) or cannot_be_seen(words, given)
        )

    def shown(words: str) -> str:
        if not subject:
            return words[:1].upper() + words[1:]
        return re.sub(_THEY.pattern.format(noun=_word_for(subject)), lambda _: subject.name or subject.id, words)

    with closing(viewing.reply(request, MAX_TOKENS)) as reply:
        for text in reply:
            whole = text.rpartition(" ")[0]
            if invents(whole):
                return Answer(UNKNOWN, None, 0.0)
            yield AnswerSoFar(STAGE, min(1.0, len(text.split()) / 20), shown(whole) if whole.count(" ") > 1 else "")
    # A reply that ran out of room loses its unfinished sentence.
    text = " ".join((re.sub(r"(?<=[.!?])\s[^.!?]*$", "", text)).split())
    if not text or invents(text):
        return Answer(UNKNOWN, None, 0.0)
    return Answer(shown(text) + ("" if text[-1] in '.!?"' else "."), None, MODEL_CONFIDENCE)


def _word_for(actor: Actor) -> str:
    return "person" if actor.kind in PEOPLE else noun(actor)
