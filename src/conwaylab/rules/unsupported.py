"""The error for a text that is not a rule we can run, which names its notation if possible."""

import re
from collections.abc import Sequence

from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.core.messages import Wording
from conwaylab.rules.life_like import COUNTS

_CATAGOLUE_COUNTS = rf"(?:g[0-9]+)?b{COUNTS}s{COUNTS}"
# Each key matches a notation that other programs accept, and its value completes "rule X ...".
_UNSUPPORTED = {
    r"jvn29|nobili32|hutton32": "is one of von Neumann's self-replicating rules (Golly's JvN)",
    r"m(?:s,d)?[0-9]+(?:[,;][0-9]+){15}": "is a Margolus rule",
    r"2?pca4(?:,[0-9]+)+": "is a partitioned (PCA) rule",
    r"(?=.*[0-9])[bs]?[0-9xyz]*[/_]?[bs]?[0-9xyz]*(?:/[cg]?[0-9]+)?l[eviob]?": "is in LifeViewer's "
    "triangular notation",
    r"[-/\w]*/[-/\w]*ht": "is in LifeViewer's tripod notation",
    r"(?!b[0-9]*\|s[0-9]*$).+\|.+": "alternates between two rules",
    r"b[0-8]*s[0-8]*f[0-8]*k[0-8]*l[0-8]*": "is one of Catagolue's BSFKL rules",
    rf"{_CATAGOLUE_COUNTS}dp?": "is one of Catagolue's deficient rules",
    rf"{_CATAGOLUE_COUNTS}d[-0-9]+": "is one of Catagolue's extended Generations rules",
    rf"{_CATAGOLUE_COUNTS}f[ce]": "has Catagolue's far corners or far edges neighbourhood",
    r"(?:g[0-9]+)?b(?:[0-9][-0-9a-rtw-z]*)?s[-0-9a-rtw-z]*v2": "is one of Catagolue's isotropic "
    "rules on the von Neumann neighbourhood of range 2",
}


def unknown_rule_error(text: str, locations: Sequence[str], suggestion: str | None) -> LifeError:
    """Return the error that explains why `text` is not a rule that we can run.

    `locations` lists where its rule file was looked for. It is empty if `text` cannot name one.
    `suggestion` is the rule that was probably meant, if there is one.
    """
    normalised = "".join(text.lower().split())
    for notation, description in _UNSUPPORTED.items():
        if re.fullmatch(notation, normalised[:200]):
            return LifeError(f"rule {quoted(text)} {description}, which is not supported")
    # A table's name may start with "map" too, but is unlikely to look like base64.
    looks_like_base64 = not locations or re.search("[0-9A-Z]{3}", text[3:])
    if normalised.startswith("map") and len(text) > 8 and looks_like_base64:
        return LifeError(f"rule {quoted(text)}: MAP needs 86, 22 or 6 base64 characters")
    advice = "write one like B3/S23 or name one like HighLife"
    if suggestion:
        advice = f"did you mean {quoted(suggestion, 200)}?"
    message = f"unknown rule {quoted(text)}: {advice}"
    if not locations:
        return LifeError(message)
    message += " If not," if suggestion else ", or"
    file = quoted(text + ".rule")
    with_files = (
        f"{message} put {file} in a folder that CONWAYLAB_RULES lists. "
        f"Looked for its table {', '.join(locations)}"
    )
    return RuleTableNotFound(Wording(with_files, with_files, f"{message} drop {file} on the board"))
