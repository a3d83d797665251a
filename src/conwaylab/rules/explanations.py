"""The sentence with which the editors explain a cell's next state, under a rule that counts."""

from conwaylab.core.rule import Rule

# Each key says whether this generation and the next are stored with live and dead swapped.
_INVERTED = {(True, True): "every", (True, False): "this", (False, True): "the next"}


def explain_count(
    rule: Rule, generation: int, state: int, neighbours: str, lives: bool, counts: list[str] | None
) -> str:
    """Return a sentence such as "Dead with 3 neighbours: it is born, since birth takes 3."

    `state` is 0 or 1, and `neighbours` is the text after "with". `counts` are those at which a cell
    in this state lives, or None if the arrangement of its neighbours decided.
    """
    if state:
        change = f"Alive with {neighbours}: it {'survives' if lives else 'dies'}"
    else:
        change = f"Dead with {neighbours}: it {'is born' if lives else 'stays dead'}"
    event = "survival" if state else "birth"
    if counts is None:
        reason = "because of how they are arranged"
    elif not counts:
        reason = f"since this rule has no {event}"
    else:
        *others, last = counts
        choices = f"{', '.join(others)} or {last}" if others else last
        reason = f"since {event} takes {choices}"
    which = _INVERTED.get((rule.is_inverted(generation), rule.is_inverted(generation + 1)))
    note = f" B0 fills space, so {which} generation is drawn inverted." if which else ""
    return f"{change}, {reason}.{note}"
