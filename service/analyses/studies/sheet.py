"""The columns of a file of studies, and the forms of a study that they make up."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from schemas.data.meta.study import FORM_MEASURES, StudyEstimate
from schemas.labels import choice_title
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted, suggestion
from schemas.wire.forms import listed
from service.analyses.studies.headers import (
    LOWER,
    RATIO_KEYS,
    SE,
    UPPER,
    ColumnSet,
    Compound,
    Rank,
    column_sets,
    compound_named,
    key_of,
    split_level,
)
from service.frames.cells import NO_LEVEL, numbers_in
from service.tables.names import plain_name
from service.tables.table import Block

HOW_TO_MAP = "name a field's column with `column.FIELD=NAME`"
_ENDS = frozenset(map(key_of, (*LOWER, *UPPER)))
_NAMED_FIELDS = frozenset(("estimate", "yi", "ratio"))
"""Those whose header may say more of the measure than the field does."""
_LONGEST_COMPOUND = 100


class Source(NamedTuple):
    """A column, or one of the numbers in each cell of a compound column."""

    header: str
    position: int
    key: str
    level: float | None = None
    """The confidence level that the header states."""
    compound: Compound | None = None
    part: int = 0


class SheetForm(NamedTuple):
    rank: Rank
    sources: Mapping[str, Source]
    """By field."""


class Cells(NamedTuple):
    values: list[float | None]
    wrong: dict[int, str]
    """Why a row's cell cannot be read."""


def refusal(detail: str, *field: str, code: str = "invalid") -> InvalidRequestError:
    return InvalidRequestError(Fault(("columns", *field), detail, code=code))


def asked(question: str, advice: str, *cures: Cure, code: str = "ambiguous") -> InvalidRequestError:
    return InvalidRequestError(ask(("columns",), question, advice, *cures, code=code))


def mapping(label: str, headers: Mapping[str, str]) -> Cure:
    return Cure(label, query={f"column.{field}": header for field, header in headers.items()})


class Sheet:
    def __init__(self, block: Block, missing: Sequence[str]) -> None:
        self.block, self._missing = block, missing
        self._read: dict[tuple[Source, bool], Cells] = {}

    def position(self, name: str, path: Sequence[str | int]) -> int:
        """Of a column that the request names, at this `path`."""
        names = self.block.names
        found = [at for at, each in enumerate(names) if plain_name(each) == plain_name(name)]
        found = [at for at in found if names[at].strip() == name] or found  # a sheet may have both n and N
        if len(found) == 1:
            return found[0]
        detail = f"The table has no column {quoted(name)}. {suggestion(name, names)}"
        raise InvalidRequestError(
            Fault(tuple(path), f"Two columns are named {quoted(name)}. Rename one." if found else detail)
        )

    def place(self, row: int) -> str:
        return f"{self.block.line_noun} {self.block.lines[row]}"

    def texts(self, position: int) -> list[str | None]:
        names, codes = self.block.levels(position)
        kept = [None if name.strip() in NO_LEVEL or name.strip() in self._missing else name.strip() for name in names]
        return [None if code < 0 else kept[code] for code in codes.tolist()]

    def numbers(self, source: Source, *, is_count: bool = False) -> Cells:
        if (source, is_count) not in self._read:
            texts, codes = self.texts(source.position), numbers_in(self._missing)
            if source.compound:
                values, wrong = _split(source.compound, source.part, texts)
            else:
                read = self.block.numbers(source.position, is_count=is_count)
                values, wrong = read.values.tolist(), dict(read.wrong)
            self._read[source, is_count] = Cells(
                [None if math.isnan(value) or value in codes else value for value in values],
                {row: why for row, why in wrong.items() if texts[row] is not None},
            )
        return self._read[source, is_count]

    @cached_property
    def sources(self) -> list[Source]:
        return [each for position, header in enumerate(self.block.names) for each in _sources(header, position)]

    def forms(self, mapped: Mapping[str, int], measure: str | None) -> list[SheetForm]:
        """Those that the table has whole. `mapped` has the positions that the request gives to fields."""
        found = [(each, places) for each in column_sets() if (places := self._places(each, mapped))]
        found = [each for each in found if mapped.keys() <= each[1].keys()] or found
        fitting = [each for each in found if _fits(each[0], mapped, measure)]
        # A form that does not fit is still read where the request's own check will say so, and name the measure.
        fitting = fitting or [each for each in found if not _NAMED_FIELDS & each[1].keys()]
        if not fitting:
            raise self._no_form(found, measure)
        forms: list[SheetForm] = []
        for columns, places in fitting:
            is_doubtful = any(len(each) > 1 for each in places.values())
            if is_doubtful and not (forms and forms[0].rank < columns.rank):
                raise _two_columns(*next(each for each in places.items() if len(each[1]) > 1))
            sources = {field: each[0] for field, each in places.items()}
            if not is_doubtful and all(sources != form.sources for form in forms):
                forms.append(SheetForm(columns.rank, sources))
        return forms

    def _places(self, columns: ColumnSet, mapped: Mapping[str, int]) -> dict[str, list[Source]] | None:
        """The columns that could hold each field, or None if some field has none."""
        if mapped and mapped.keys().isdisjoint(columns.names):
            return None
        places = {}
        for field, keys in columns.names.items():
            if field in mapped:
                own = [each for each in self.sources if each.position == mapped[field]]
                is_point = field in ("estimate", "ratio") and len(own) == 3
                places[field] = own[:1] if is_point else [each for each in own if not each.compound or each.key in keys]
            else:
                named = [each for each in self.sources if each.key in keys]
                beside = [each for each in named if each.compound and each.position in mapped.values()]
                places[field] = beside or [each for each in named if each.position not in mapped.values()]
            if not places[field]:
                return None
        return places

    def _no_form(
        self, unfit: Sequence[tuple[ColumnSet, Mapping[str, list[Source]]]], measure: str | None
    ) -> InvalidRequestError:
        if unfit:
            columns, places = unfit[0]
            field, (source, *_) = next(iter(places.items()))
            stated = f"and `measure` is `{measure}`" if measure else "and no `measure` is given"
            cures = [Cure(choice_title(each), query={"measure": each}) for each in columns.measures or ()]
            return asked(
                f"The column {quoted(source.header)} is named for a measure that has not been chosen.",
                f"It is read for {listed(columns.measures or (), 'or')}, {stated}. "
                f"Set `measure` to that. Or, if the column does hold your measure, add `column.{field}={source.header}`"
                f"{', or `column.r` if it holds correlations' if measure == 'fisher_z' else ''}.",
                *cures,
                *([mapping("It holds the measure that is chosen", {field: source.header})] if measure else []),
            )
        if doubt := next(self._doubtful_headers(), None):
            return asked(*doubt)
        fitting = [form for form in StudyEstimate.forms if measure in FORM_MEASURES.get(form.name, [measure])]
        ways = "; or ".join(listed(form.needs) for form in (fitting if measure else StudyEstimate.forms))
        header = ", ".join(map(quoted, self.block.names[:12]))
        question = f"No columns were found that give each study's effect and its precision. The header is {header}."
        return asked(question, f"A study needs {ways}. If a column has another name, {HOW_TO_MAP}.", code="invalid")

    def _doubtful_headers(self) -> Iterator[tuple[str, str]]:
        """Why columns that look like a study's do not make up a form."""
        firsts: dict[str, Source] = {}
        for each in self.sources:
            if each.key and (first := firsts.setdefault(each.key, each)) is not each:
                yield (
                    f"Columns {first.position + 1} and {each.position + 1}, {quoted(first.header)} and "
                    f"{quoted(each.header)}, do not say which holds what. Name the quantity and the group in one "
                    "header row, as in 'Events (treatment)', 'Total (control)' or 'Mean (control)'.",
                    "",
                )
        ratio, error = (
            next((each.header for each in self.sources if each.key in keys), None)
            for keys in (RATIO_KEYS, set(map(key_of, SE)))
        )
        if ratio and error:
            yield (
                f"{quoted(error)} could be the standard error of {quoted(ratio)} or of its log.",
                "Add the ratio's interval, as `ci_lower` and `ci_upper`. "
                "Or, if it is the log's, add the natural logs as `yi`.",
            )


def _fits(columns: ColumnSet, mapped: Mapping[str, int], measure: str | None) -> bool:
    """The measure that a header implies gives way where the request names that column."""
    is_named = bool(_NAMED_FIELDS & columns.names.keys() & mapped.keys())
    return columns.measures is None or measure in columns.measures or is_named


def _sources(header: str, position: int) -> Iterator[Source]:
    rest, level = split_level(header)
    if compound := compound_named(header):
        for part, name in enumerate(compound.parts):
            yield Source(header, position, key_of(name), level, compound, part)
    else:
        yield Source(header, position, key_of(rest) if key_of(rest) in _ENDS else key_of(header), level)


def _split(compound: Compound, part: int, texts: Sequence[str | None]) -> tuple[list[float], dict[int, str]]:
    values, wrong = [], {}
    for row, text in enumerate(texts):
        numbers = compound.numbers(text) if text and len(text) <= _LONGEST_COMPOUND else None
        values.append(numbers[part] if numbers else math.nan)
        if text and not numbers:
            wrong[row] = f"{quoted(text)} cannot be read. Write it like {compound.example}."
    return values, wrong


def _two_columns(field: str, sources: Sequence[Source]) -> InvalidRequestError:
    first, second = (each.header for each in sources[:2])
    if first == second:
        return asked(f"Two columns are named {quoted(first)}. Rename one, as in {quoted(f'{first} (control)')}.", "")
    return asked(
        f"The columns {quoted(first)} and {quoted(second)} could each hold the same thing, and only one can be used.",
        f"Choose `{field}` with `column.{field}={first}` or `column.{field}={second}`.",
        *(mapping(f"Use {quoted(name)}", {field: name}) for name in (first, second)),
    )
