"""Reading a meta-analysis's studies from a table, which may have other columns and several forms of each study."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.meta.study import StudyEstimate
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted, suggestion
from schemas.wire.fields import Json, Whole, range_faults
from schemas.wire.forms import listed
from schemas.wire.record import declarations
from service.analyses.studies.headers import ESTIMATES, LABELS, NON_EVENTS, RATIO_KEYS, RATIOS, Rank, key_of
from service.analyses.studies.moderators import moderator_in, roles_of
from service.analyses.studies.sheet import Sheet, SheetForm, Source, asked, mapping, refusal
from service.doubts import independence, log_scale
from service.doubts.review import as_doubt
from service.tables.table import Block

_FIELDS = {name: each.field for name, each in declarations(StudyEstimate).items()} | {
    name: Whole() for name in NON_EVENTS
}
_LOGS = frozenset(map(key_of, ("yi", "TE", *(name for measure in RATIOS for name in ESTIMATES[measure]))))
_SHARED_SOURCES = ("cluster", "lab", "laboratory", "team", "research group", "study", "trial", "sample", "cohort")
_SHARED_PAPERS = ("paper", "article", "publication", "reference", "citation", "doi", "author", "authors")
_CLUSTERS = frozenset(
    key_of(f"{name} {suffix}") for name in _SHARED_SOURCES + _SHARED_PAPERS for suffix in ("", "id", "no", "name")
)
_TOLERANCES = {Rank.COMPUTED: 0.02, Rank.NAMED: 0.02, Rank.PUBLISHED: 0.15}
"""Two forms of a study agree if they differ by less than this fraction of its standard error. Papers round more."""


class StudyTable(NamedTuple):
    data: Json
    """The studies, which have not been validated, and the roles of their moderators."""
    doubts: list[Fault]
    """Those that only the file can show."""
    are_logs: bool
    """Whether the header says that the estimates are logs."""


def studies_in(block: Block, mapped: Mapping[str, str], data: MetaAnalysisData) -> StudyTable:
    """`data` has every field but the studies."""
    block.refuse_problems()
    sheet = Sheet(block, data.missing or ())
    for field in mapped:
        if field not in _FIELDS:
            raise refusal(f"There is no such field. {suggestion(field, _FIELDS)}", field)
    places = {field: sheet.position(name, ("columns", field)) for field, name in mapped.items()}
    label, cluster, level = (places.pop(field, None) for field in ("label", "cluster", "ci_level"))
    forms = sheet.forms(places, data.measure)
    levels = next((each for each in sheet.sources if each.position == level or each.key == "cilevel"), None)
    studies = [_study(sheet, row, forms, data.measure, levels) for row in range(len(block))]

    moderating = {
        name: sheet.position(name, ("data", "moderators", at)) for at, name in enumerate(data.moderators or ())
    }
    moderators = {name: moderator_in(block, position, name, data) for name, position in moderating.items()}
    further = {name: each.cells for name, each in moderators.items()}
    further["label"] = _labels(sheet, label)
    doubts = [as_doubt(fault, log_scale.DOUBT) for fault in _ratio_faults(sheet, forms)]
    if clusters := _clusters(sheet, cluster):
        further["cluster"] = clusters
    else:
        doubts += [
            as_doubt(fault, independence.DOUBT) for fault in _cluster_faults(sheet, [*moderating.values()], data)
        ]
    studies = [study | {name: cells[row] for name, cells in further.items()} for row, study in enumerate(studies)]
    are_logs = all(form.sources["estimate"].key in _LOGS for form in forms if "estimate" in form.sources)
    return StudyTable({"studies": studies, **roles_of(moderators)}, doubts, are_logs)


def _study(sheet: Sheet, row: int, forms: Sequence[SheetForm], measure: str | None, levels: Source | None) -> Json:
    """From the first rank with a complete form. If there is none, it has the fields of the most nearly complete."""
    partial = []
    for rank in Rank:
        complete = []
        for form in (each for each in forms if each.rank == rank):
            cells = {field: _cell(sheet, row, field, source) for field, source in form.sources.items()}
            given = {field: value for field, value in cells.items() if value is not None}
            if len(given) == len(cells):
                complete.append((form, _with_sizes(sheet, row, given) | _level(sheet, row, form, levels)))
            partial.append({field: value for field, value in given.items() if field not in NON_EVENTS})
        for form, version in complete[1:]:
            if not _agree(complete[0][1], version, measure, _TOLERANCES[rank]):
                raise _conflict(sheet, row, complete[0][0], form)
        if complete:
            return complete[0][1]
    return max(partial, key=len)


def _cell(sheet: Sheet, row: int, field: str, source: Source) -> float | None:
    values, wrong = sheet.numbers(source, is_count=isinstance(_FIELDS[field], Whole))
    if row in wrong:
        detail = f"{sheet.place(row)}, column {quoted(source.header)}: {wrong[row]}"
        raise InvalidRequestError(
            Fault(("rows",), f"{detail} If it means no value, list it in `missing`.", code="unreadable")
        )
    return values[row]


def _with_sizes(sheet: Sheet, row: int, study: Json) -> Json:
    """A group's events and non-events add up to its size."""
    for field, group in NON_EVENTS.items():
        if field in study:
            for fault in range_faults(_FIELDS[field], study[field]):
                raise InvalidRequestError(Fault(("rows",), f"{sheet.place(row)}, {group} non-events: {fault.detail}"))
            study[f"{group}_trials"] = study[f"{group}_successes"] + study.pop(field)
    return study


def _level(sheet: Sheet, row: int, form: SheetForm, levels: Source | None) -> Json:
    """The confidence level: that in the row's own cell, or else that in the headers."""
    if "ci_lower" not in form.sources:
        return {}
    if levels and (own := _cell(sheet, row, "ci_level", levels)) is not None:
        return {"ci_level": own}
    lower, upper = form.sources["ci_lower"], form.sources["ci_upper"]
    if lower.level and upper.level and lower.level != upper.level:
        raise refusal(f"{quoted(lower.header)} and {quoted(upper.header)} state two levels. Give both ends at one.")
    level = lower.level or upper.level
    return {} if level in (None, 0.95) else {"ci_level": level}


def _agree(first: Json, second: Json, measure: str | None, tolerance: float) -> bool:
    if first == second:
        return True
    if any(range_faults(_FIELDS[field], value) for each in (first, second) for field, value in each.items()):
        return False
    versions = [StudyEstimate.blank(**each, measure=measure) for each in (first, second)]
    if any(each.check_form() for each in versions):
        return False
    (estimate, se), (other, other_se) = (each.statistic for each in versions)
    return max(abs(estimate - other), abs(se - other_se)) < tolerance * se


def _conflict(sheet: Sheet, row: int, *forms: SheetForm) -> InvalidRequestError:
    names = [", ".join(dict.fromkeys(quoted(each.header) for each in form.sources.values())) for form in forms]
    cures = [
        mapping(f"Use {name}", {field: each.header for field, each in form.sources.items() if not each.part})
        for name, form in zip(names, forms, strict=True)
    ]
    queries = ("&".join(f"{key}={header}" for key, header in (cure.query or {}).items()) for cure in cures)
    question = f"{sheet.place(row)} could be read from {' or '.join(names)}, and they differ."
    return asked(question, f"Choose one: {listed(queries, 'or')}.", *cures)


def _ratio_faults(sheet: Sheet, forms: Sequence[SheetForm]) -> Iterator[Fault]:
    """Estimates that equal a column of ratios. Mistaken for a log, a null ratio of 1 is a large effect."""
    estimates = {form.sources[field] for form in forms for field in ("estimate", "yi") if field in form.sources}
    for estimate, ratio in product(estimates, [each for each in sheet.sources if each.key in RATIO_KEYS]):
        values, others = (np.array(sheet.numbers(each).values, dtype=float) for each in (estimate, ratio))
        if (values == others).any() and not ((values <= 0) | (np.abs(values - others) > 0)).any():
            seen = f"The estimates are those of the column {quoted(ratio.header)}, which could be ratios or their logs."
            advice = (
                "For ratios, give them as `ratio` with their intervals, or give their natural logs, with the logs' "
                "standard errors."
            )
            yield ask(("columns",), seen, advice)


def _names_in(sheet: Sheet, position: int) -> list[str | None]:
    """A column of text. The year is appended to an author's name, and to studies' names if they repeat."""
    keys, names = list(map(key_of, sheet.block.names)), sheet.texts(position)
    is_author = keys[position] in ("author", "authors", "firstauthor")
    if keys[position] in ("study", "trial") and not sheet.block.holds_numbers(position):
        is_author = len(set(names)) < len(names)
    if not is_author or "year" not in keys:
        return names
    years = sheet.texts(keys.index("year"))
    return [f"{name} {year}" if name and year else name for name, year in zip(names, years, strict=True)]


def _labels(sheet: Sheet, mapped: int | None) -> list[str | None]:
    """Each study's label, from the first label column that is not blank."""
    if mapped is not None:
        return sheet.texts(mapped)
    places = [each.position for name in LABELS for each in sheet.sources if each.key == key_of(name)]
    places += [] if sheet.sources[0].compound or sheet.block.holds_numbers(0) else [0]
    columns = [_names_in(sheet, position) for position in places]
    return [next((column[row] for column in columns if column[row]), None) for row in range(len(sheet.block))]


def _clusters(sheet: Sheet, mapped: int | None) -> list[str | None] | None:
    if mapped is not None:
        if not any(clusters := sheet.texts(mapped)):
            raise refusal(f"The column {quoted(sheet.block.names[mapped])} is empty. Fill it in.", "cluster")
        return clusters
    for clusters in (sheet.texts(each.position) for each in sheet.sources if each.key == "cluster"):
        # With two values, it may well say which trials were randomised by cluster. Then the doubt asks.
        if len(set(clusters) - {None}) > 2:
            return clusters
    return None


def _cluster_faults(sheet: Sheet, moderators: Sequence[int], data: MetaAnalysisData) -> Iterator[Fault]:
    """A column that names papers or labs, and repeats."""
    for header, position, key, *_ in sheet.sources:
        if key in _CLUSTERS and position not in moderators:
            counts = Counter(filter(None, _names_in(sheet, position)))
            if 1 < len(counts) < counts.total():
                ((name, count),) = counts.most_common(1)
                seen = f"{count:,} estimates have {quoted(name)} in the column {quoted(header)}."
                advice = independence.cluster_advice(data, f"Add `cluster={header}`")
                query = {"cluster": header, "publication_bias": None}
                cure = Cure(independence.cluster_label(data, f"a value of {quoted(header)}"), query=query)
                yield ask(("columns",), f"{seen} {independence.ALIKE}", advice, cure)
                return
