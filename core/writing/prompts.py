"""What a large writer is asked. The user's names, place, date and handles stay placeholders."""

from collections.abc import Sequence

from roadscribe.core.tone.instructions import shades
from roadscribe.core.writing import script
from roadscribe.core.writing.brief import Brief

_STANDS_FOR = {script.PLACE: "the place", script.DATE: "the date", script.HANDLE: "an account to tag, not a road user"}


def style_prompt(brief: Brief) -> str:
    style = shades(brief.tone.style) or "plain"
    return _prompt(brief, f"Write a caption for this video clip. Its writing style: {style}.")


def personality_prompt(brief: Brief, draft: str) -> str:
    task = f"Draft: {draft}\n\nRewrite the draft in the voice of this personality: {shades(brief.tone.personality)}."
    return _prompt(brief, f"{task} Keep its facts and its writing style.")


def retry_prompt(prompt: str, refused: str, problems: Sequence[str]) -> str:
    return f"{prompt}\n\nThis try was refused: {refused}\nWhy: {'; '.join(problems)}.\nWrite one that keeps the rules."


def trimmings_prompt(brief: Brief, draft: str) -> str:
    wanted = ["six hashtags in CamelCase, made of everyday words"] * brief.tone.hashtags
    wanted += ["four emoji"] * brief.tone.emojis
    return (
        f"Caption: {draft}\n\nGive {' and '.join(wanted)} that fit this caption, the best first. "
        "They must show nothing that the caption does not say. Reply with them alone."
    )


def _prompt(brief: Brief, task: str) -> str:
    rules = [
        f"Write {brief.body_words} words of English, in whole sentences.",
        "Tell every fact, the first above all, and keep who did what.",
        "Add no name, place, date, number, road user, speed, blame, crash or injury. Figures of speech are welcome.",
        "What the facts leave uncertain stays uncertain.",
        "Show the tone without naming it.",
        'Write in the first person, with "we" or "I".'
        if brief.tone.first_person
        else 'Never write "we", "us", "our" or "I"; where the facts do, say "the camera vehicle".',
        *(f"Write {mark} exactly so, once; it stands for {_STANDS_FOR.get(mark, 'a name')}." for mark in brief.values),
        "Use no hashtags, emoji or markup. Reply with the caption alone.",
    ]
    return f"Facts:\n{_listed(brief.facts)}\n\n{task}\n\nRules:\n{_listed(rules)}"


def _listed(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
