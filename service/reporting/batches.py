"""The summary sentence of a batch."""

from collections import Counter
from collections.abc import Sequence

from schemas.analyses.evidence import STRENGTHS
from schemas.analyses.previews import VerdictCount
from service.reporting.words import counted, listed


def batch_summary(verdicts: Sequence[VerdictCount], failed: int) -> str:
    """Counts the rows by verdict. Each row is a separate analysis, so no evidence is pooled."""
    total, clear = sum(each.rows for each in verdicts), Counter[str]()
    for each in verdicts:
        if each.favors is not None and each.strength != STRENGTHS[0]:
            clear[each.favors] += each.rows
    if not total:
        return "No row has a result."
    parts = [f"{rows:,} {'favors' if rows == 1 else 'favor'} {name}" for name, rows in clear.items()]
    if weak := total - clear.total():
        parts.append(f"{weak:,} {'says' if weak == 1 else 'say'} little either way")
    rest = f" {failed:,} more {'row has' if failed == 1 else 'rows have'} a problem." if failed else ""
    return f"Of {counted(total, 'result')}, {listed(parts)}.{rest}"


def text_summary(weighed: int, failed: int) -> str:
    """One statistic may have two readings, so verdicts are not counted."""
    if not weighed + failed:
        return "No statistic was found in this text."
    rest = f" {counted(failed, 'statistic')} cannot be weighed from the text alone." if failed else ""
    return f"This text gives {counted(weighed, 'Bayes factor') if weighed else 'no Bayes factor'}.{rest}"
