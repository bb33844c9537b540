"""Detecting a spreadsheet's totals row, which would otherwise be taken for one more study."""

import re
from collections.abc import Mapping

import numpy as np

from schemas.data.columns import scalar_fields
from schemas.data.summary import Summary
from schemas.wire.fields import Number, Whole
from service.tables.table import Block

NOT_A_STUDY = "This row adds up those above it, and such sums are no study's data. Remove it, or pool the studies."
_LABEL = re.compile(r"\b(totals?|totale|totaal|sum|summe|somme|suma|gesamt)\b", re.IGNORECASE)


def line_of_totals(kind: type[Summary], positions: Mapping[str, int], top: Block) -> int | None:
    """The last row's line, if it is labelled as a total and equals the column sums. The label alone could be a score.

    Sums of counts are valid data, so a row that has only additive fields is not flagged.
    """
    if len(top) < 3 or not any(map(_LABEL.search, top.texts_in(len(top) - 1))):
        return None
    fields = scalar_fields(kind)
    numbers = {name: field for name, field in fields.items() if name in positions and isinstance(field, Number)}
    columns = {
        name: top.numbers(positions[name], is_count=isinstance(each, Whole)).values for name, each in numbers.items()
    }
    filled = {name: values for name, values in columns.items() if not np.isnan(values[-1])}
    is_sum = all(np.isclose(values[-1], np.nansum(values[:-1])) for values in filled.values())
    return int(top.lines[-1]) if is_sum and filled.keys() - set(kind.additive_fields) else None
