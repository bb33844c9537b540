"""The command's messages on standard error, which say how a table was read."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from schemas.wire.faults import quoted
from service.analyses.batch.answer import Answered, Totals
from service.analyses.batch.plan import Plan
from service.tables.table import Table

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_MAX_LISTED = 12


def column_lines(table: Table, plan: Plan) -> list[str]:
    dialect, use = table.dialect, plan.column_use([plan.names[at] for at in plan.copied])
    lines = []
    if dialect.format.is_delimited:
        mark = "comma" if table.notation.mark == "," else "point"
        lines.append(f"Read with {_SEPARATORS[dialect.separator]}, a decimal {mark}, and as {dialect.encoding}.")
    elif dialect.sheet is not None:
        lines.append(f"Read the sheet {quoted(dialect.sheet)}.")
    used = [quoted(name) + ("" if name == field else f" as {field}") for field, name in use.fields.items()]
    lines.append(f"Used: {', '.join(used) or 'no column'}.")
    if constants := plan.options.set_fields:
        lines.append(f"Set for every row: {', '.join(f'{name} = {value}' for name, value in constants.items())}.")
    if others := use.passed_through:
        more = f" and {len(others) - _MAX_LISTED:,} more" if len(others) > _MAX_LISTED else ""
        lines.append(f"Passed through: {', '.join(map(quoted, others[:_MAX_LISTED]))}{more}.")
    return lines


class Tally:
    """Counts the rows by their `read_as`, ignoring sample sizes."""

    def __init__(self) -> None:
        self._rows = 0
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._examples: dict[tuple[str, ...], str] = {}

    def count(self, answered: Answered) -> Answered:
        self._rows += len(answered.block)
        for rows, pieces in answered.results.read_as.groups:
            words = tuple(piece for piece in pieces if isinstance(piece, str))
            self._counts[words] += len(rows)
            first = (piece if isinstance(piece, str) else str(int(np.ravel(piece)[0])) for piece in pieces)
            self._examples.setdefault(words, "".join(first))
        return answered

    def lines(self, totals: Totals) -> list[str]:
        lines = [
            f"{count:,} {'row read as' if count == 1 else 'rows read like'}: {self._examples[words]}."
            for words, count in self._counts.most_common(_MAX_LISTED)
        ]
        return [*lines, *totals_in_words(totals, self._rows)] or ["The table has no rows."]


def totals_in_words(totals: Totals, rows: int) -> Iterator[str]:
    if totals.confirmed:
        yield f"Doubts that arose and were confirmed: {', '.join(sorted(totals.confirmed))}."
    if totals.failed:
        yield f"{totals.failed:,} of {rows:,} rows failed. The `problem` column says why."
