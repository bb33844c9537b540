"""Reading a meta-analysis's studies from a table, which may have other columns and several forms of each study."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from schemas.data.meta.study import FORM_MEASURES, StudyEstimate
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from schemas.wire.fields import Json, Whole, range_faults
from schemas.wire.forms import listed
from schemas.wire.record import declarations
from service.tables.names import plain_name
from service.tables.table import Block

_FIELDS = {name: each.field for name, each in declarations(StudyEstimate).items()}
# Names are matched in the sets that metafor and meta write, never mixed.
# An `estimate` beside `yi` and `sei` may be on another scale.
_COLUMN_SETS = (
    *({name: name for name in form.needs} for form in StudyEstimate.forms),
    {"estimate": "yi", "se": "sei"},
    {"estimate": "yi", "se": "se"},
    {"estimate": "TE", "se": "seTE"},
    {"r": "ri", "n": "ni"},
    {"d": "di", "n1": "n1i", "n2": "n2i"},
)
# Column names that imply an effect measure. They are used only if the table has none of the sets above.
_NAMED_ESTIMATES = {
    "smd": ("d", "g", "smd", "cohens_d", "hedges_g"),
    "fisher_z": ("fisher_z",),
    "log_odds_ratio": ("log_or", "ln_or", "log_odds_ratio"),
}
_RATIOS = frozenset(map(plain_name, ("OR", "RR", "HR", "odds ratio", "risk ratio", "hazard ratio", "relative risk")))
_LOGS = frozenset(map(plain_name, ("yi", "TE", *_NAMED_ESTIMATES["log_odds_ratio"])))
_LABELS = ("label", "slab", "studlab", "author", "authors", "study")
_ROUNDING_TOLERANCE = 0.02
"""Two forms of a study agree if they differ by less than this fraction of its standard error."""

HOW_TO_MAP = "name a field's column with `column.FIELD=NAME`"


def header_names(mapped: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys([*mapped.values(), *(name for each in _COLUMN_SETS for name in each.values())]))


class StudyTable(NamedTuple):
    studies: list[Json]
    """As JSON objects, which have not been validated."""
    ratio_faults: list[Fault]
    """Signs in the header that the estimates are ratios."""
    are_logs: bool
    """Whether the header says that the estimates are logs."""


def studies_in(block: Block, mapped: Mapping[str, str], measure: Any) -> StudyTable:
    block.refuse_problems()
    for field, name in mapped.items():
        if field not in _FIELDS:
            raise _refusal(f"There is no such field. {suggestion(field, _FIELDS)}", field)
        if _position(block, name) is None:
            raise _refusal(f"The table has no column {quoted(name)}. {suggestion(name, block.names)}", field)
    forms = _forms(block, mapped, measure)
    cells = [{field: _numbers(block, at, field) for field, at in form.items()} for form in forms]
    studies = []
    for row, label in enumerate(_labels(block, mapped)):
        versions = [{field: column[row] for field, column in each.items() if column[row] is not None} for each in cells]
        complete = [at for at, form in enumerate(forms) if len(versions[at]) == len(form)]
        for other in complete[1:]:
            if not _agree(versions[complete[0]], versions[other]):
                raise _conflict(block, row, forms[complete[0]], forms[other])
        studies.append((versions[complete[0]] if complete else max(versions, key=len)) | {"label": label})
    are_logs = all(plain_name(block.names[form["estimate"]]) in _LOGS for form in forms if "estimate" in form)
    return StudyTable(studies, list(_ratio_faults(block, forms)), are_logs)


def _refusal(detail: str, *field: str, code: str = "invalid") -> InvalidRequestError:
    return InvalidRequestError(Fault(("columns", *field), detail, code=code))


def _position(block: Block, name: str) -> int | None:
    found = [at for at, each in enumerate(block.names) if plain_name(each) == plain_name(name)]
    if len(found) > 1:
        raise _refusal(f"Two columns are named {quoted(name)}. Rename one.")
    return found[0] if found else None


def _forms(block: Block, mapped: Mapping[str, str], measure: Any) -> list[dict[str, int]]:
    """For each form in the table, its fields' column positions. Forms that are mapped or match the measure win."""
    present, chosen = set(map(plain_name, block.names)), mapped.keys() - {"label"}
    taken = set(map(plain_name, mapped.values()))
    forms: list[dict[str, Any]] = [
        {field: _position(block, mapped.get(field, name)) for field, name in each.items()}
        for each in _COLUMN_SETS
        if (not chosen or chosen & each.keys())
        and all(field in mapped or plain_name(name) in present - taken for field, name in each.items())
    ]
    if not forms and "estimate" not in mapped and ("se" in mapped or "se" in present):
        names = _NAMED_ESTIMATES.get(str(measure), ())
        places = [at for name in names if (at := _position(block, name)) is not None]
        forms = [{"estimate": at, "se": _position(block, mapped.get("se", "se"))} for at in places]
    if not forms:
        ways = "; or ".join(listed(form.needs) for form in StudyEstimate.forms)
        header = ", ".join(map(quoted, block.names[:12]))
        raise _refusal(f"A study needs {ways}. The header is {header}. If one has another name, {HOW_TO_MAP}.")
    return [each for each in forms if all(measure in FORM_MEASURES.get(field, [measure]) for field in each)] or forms


def _ratio_faults(block: Block, forms: Sequence[Mapping[str, int]]) -> Iterator[Fault]:
    """Estimates that equal a column of ratios. Mistaken for a log, a null ratio of 1 is a large effect."""
    estimates = [at for form in forms for field, at in form.items() if field in ("estimate", "yi")]
    ratios = [at for at, name in enumerate(block.names) if plain_name(name) in _RATIOS]
    for estimate, ratio in product(estimates, ratios):
        values, others = (block.numbers(at).values for at in (estimate, ratio))
        if (values == others).any() and not ((values <= 0) | (np.abs(values - others) > 0)).any():
            detail = (
                f"The estimates are those of the column {quoted(block.names[ratio])}, which could be ratios or their "
                "logs. For ratios, give their natural logs, with the logs' standard errors."
            )
            yield Fault(("columns",), detail)


def _numbers(block: Block, position: int, field: str) -> list[float | None]:
    values, wrong = block.numbers(position, is_count=isinstance(_FIELDS[field], Whole))
    if wrong:
        place = f"{block.line_noun} {block.lines[min(wrong)]}, column {quoted(block.names[position])}"
        raise InvalidRequestError(Fault(("rows",), f"{place}: {wrong[min(wrong)]}", code="unreadable"))
    return [None if math.isnan(value) else value for value in values.tolist()]


def _texts(block: Block, position: int) -> list[str | None]:
    names, codes = block.levels(position)
    return [None if code < 0 else names[code] for code in codes.tolist()]


def _labels(block: Block, mapped: Mapping[str, str]) -> Sequence[str | None]:
    """Each study's label, from the first label column that is not blank. The year is appended to an author's name."""
    if "label" in mapped:
        places = [at for at in [_position(block, mapped["label"])] if at is not None]
    else:
        places = [at for name in _LABELS for at, each in enumerate(block.names) if plain_name(each) == name]
        places += [] if block.holds_numbers(0) else [0]
    columns = [_texts(block, at) for at in places]
    keys = list(map(plain_name, block.names))
    if places and keys[places[0]].startswith("author") and "year" in keys and "label" not in mapped:
        years = _texts(block, keys.index("year"))
        columns[0] = [f"{name} {year}" if name and year else name for name, year in zip(columns[0], years, strict=True)]
    return [next((column[row] for column in columns if column[row]), None) for row in range(len(block))]


def _agree(*versions: Json) -> bool:
    if any(range_faults(_FIELDS[field], value) for each in versions for field, value in each.items()):
        return False
    (estimate, se), (other, other_se) = (StudyEstimate.blank(**each).statistic for each in versions)
    return max(abs(estimate - other), abs(se - other_se)) < _ROUNDING_TOLERANCE * se


def _conflict(block: Block, row: int, *forms: Mapping[str, int]) -> InvalidRequestError:
    def describe(form: Mapping[str, int]) -> str:
        names = {field: block.names[at] for field, at in form.items()}
        cure = "&".join(f"column.{field}={name}" for field, name in names.items())
        return f"{', '.join(map(quoted, names.values()))} (`{cure}`)"

    both = " or ".join(map(describe, forms))
    return _refusal(
        f"{block.line_noun} {block.lines[row]} could be read from {both}, and they differ. Choose one.",
        code="ambiguous",
    )
