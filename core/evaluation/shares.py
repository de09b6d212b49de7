"""A figure with the count behind it."""

from collections.abc import Iterable


def share(outcomes: Iterable[object]) -> str:
    """Such as "75% (3/4)"."""
    results = [bool(outcome) for outcome in outcomes]
    return f"{sum(results) / len(results):.0%} ({sum(results)}/{len(results)})" if results else "no cases"
