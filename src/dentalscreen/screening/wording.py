"""What people read about a result. It never says that someone is healthy."""

from collections.abc import Iterable

from dentalscreen.screening.result import CONDITIONS, Result

NOT_A_DIAGNOSIS = "This is a screening aid, not a diagnosis or a medical device."
NOT_CHECKED = "Gums, sores and hidden decay were not checked."
UNCERTAIN = "Uncertain: a dentist should look at this photo."


def nothing_seen(conditions: Iterable[str] = CONDITIONS) -> str:
    """'No caries, calculus or discoloration seen in this photo.'"""
    return f"No {_listed(list(conditions), 'or')} seen in this photo."


def describe(result: Result) -> str:
    """A sentence or two on one photo. Show `NOT_CHECKED` with it, or once below a list."""
    if result.status != "ok":
        return result.reason or ""
    seen = [name for name, condition in result.conditions.items() if condition.present]
    seen.sort(key=lambda name: name != result.label)
    sentence = f"Signs of {_listed(seen, 'and')}." if seen else nothing_seen(result.conditions)
    return f"{sentence} {UNCERTAIN}" if result.uncertain else sentence


def percent(probability: float) -> str:
    """Never 0% or 100%: the model is never that sure."""
    rounded = round(100 * probability)
    return "<1%" if rounded < 1 else ">99%" if rounded > 99 else f"{rounded}%"


def _listed(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
