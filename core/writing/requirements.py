"""What a draft must meet to be shown at all: length, switches, the key fact and the gate."""

from roadscribe.core.tone import structure
from roadscribe.core.tone.claims import claims_in, coverage
from roadscribe.core.writing import script
from roadscribe.core.writing.brief import Brief
from roadscribe.core.writing.gate import FactGate
from roadscribe.core.writing.sober import is_sober

# Below this share of the first fact, a reader cannot tell what happened. A very short caption has room for less.
KEY_FACT_COVERAGE = 0.45
# A sober draft with this much of every fact, and of its length, has nothing left to say.
TOLD, FILLED = 0.6, 0.65


class Requirements:
    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        fiction = brief.tone.style.get("pop culture references", 0) > 0
        self.gate = FactGate(brief.facts, brief.details, allow_fiction=fiction)
        self._slack = structure.length_slack(brief.tone.words)

    def words_left(self, text: str) -> int:
        """As the model counts, to which a placeholder still to come is one word."""
        unwritten = [value for placeholder, value in self.brief.values.items() if placeholder not in text]
        extra = sum(structure.count_words(value) - 1 for value in unwritten)
        return max(1, self.brief.body_words - self.brief.count_words(text) - extra)

    def is_overlong(self, text: str) -> bool:
        return self.brief.count_words(text) > self.brief.body_words + self._slack

    def is_long_enough(self, text: str) -> bool:
        brief, words = self.brief, self.brief.count_words(self.signed(text))
        if words >= brief.body_words - self._slack:
            return True
        may_stop = is_sober(brief.tone) and words >= FILLED * brief.body_words
        return may_stop and all(coverage(fact, text) >= TOLD for fact in brief.facts)

    def signed(self, text: str) -> str:
        """The draft, followed by any place, date or handle that it left out."""
        dateline = ", ".join(d for d in (script.PLACE, script.DATE) if d in self.brief.details and d not in text)
        tag = script.HANDLE if script.HANDLE in self.brief.details and script.HANDLE not in text else ""
        return " ".join(filter(None, [text, dateline and f"({dateline})", tag]))

    def shortfalls(self, text: str) -> list[str]:
        """Why a finished draft cannot be used, beyond what its sentences were checked for one by one."""
        brief, signed = self.brief, self.signed(text)
        room = min(1.0, brief.body_words / (1.5 * structure.count_words(brief.facts[0])))
        checks = {
            "too long": self.is_overlong(signed),
            "wrong person": structure.is_first_person(text) != brief.tone.first_person,
            "a name or detail is missing or repeated": any(signed.count(value) != 1 for value in brief.values),
            "the key fact is missing": coverage(brief.facts[0], text) < KEY_FACT_COVERAGE * room,
            "the collision is missing": is_sober(brief.tone)
            and "crash" in claims_in(" ".join(brief.facts)) - claims_in(text),
        }
        return [name for name, failed in checks.items() if failed]
