"""What the linear models share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, ClassVar

from schemas.data.summary import Summary
from schemas.hypotheses import LinearTest, TermsHypothesis
from schemas.wire.faults import Fault, Path, quoted, suggestion
from schemas.wire.fields import Choice
from schemas.wire.record import wire

NULL_MODEL = "H0"
MAX_F = 1e12
ODDS_NEED_TWO_MODELS = "`prior_odds` is for two models. Give `hypotheses` with `prior_weight`."
MAX_CELLS = 1000
MAX_TOTAL = 10**9
_RESERVED_FACTORS = ("n", "mean", "sd", "subject", "residual")


def variances_field() -> Any:
    return wire(
        Choice("equal", "unequal"),
        "Whether the cells have equal variances. They are assumed equal, unless the data show otherwise.",
        None,
    )


def variances_reading(variances: str | None) -> str:
    return ", unequal variances" if variances == "unequal" else ""


def term_key(term: str | Iterable[str]) -> tuple[str, ...]:
    """A canonical key for a term, since `a:b` and `b:a` are the same interaction."""
    return tuple(sorted(term.split(":") if isinstance(term, str) else term))


class LinearSummary(Summary):
    """Data that are compared through two fixed models, with a Cauchy prior on standardised effects."""

    test_kind: ClassVar[type[LinearTest]] = LinearTest


class TermsSummary(LinearSummary):
    """Data whose models are sets of terms."""

    hypothesis_kind: ClassVar[type[TermsHypothesis]] = TermsHypothesis
    design_attributes: ClassVar[tuple[str, ...]] = ("terms",)
    type_sets_hypotheses = False

    @property
    def terms(self) -> Sequence[str]:
        """Every term, in order."""
        raise NotImplementedError

    def term_named(self, name: str) -> str | None:
        return name if name in self.terms else None

    def test_faults(self, test: LinearTest) -> Iterator[Fault]:
        if test.prior_odds is not None and len(self.terms) > 1:
            yield Fault(("prior_odds",), ODDS_NEED_TWO_MODELS)

    def hypothesis_faults(self, hypothesis: TermsHypothesis) -> Iterator[Fault]:
        seen = set()
        for index, name in enumerate(hypothesis.terms if hypothesis.has("terms") else ()):
            term = self.term_named(name)
            if term is None:
                yield Fault(("terms", index), f"There is no term {quoted(name)}. {suggestion(name, self.terms)}")
            elif term in seen:
                yield Fault(("terms", index), f"{quoted(term)} is listed twice. List it once.")
            seen.add(term)


class FactorialSummary(TermsSummary):
    """Data whose terms are factors and their interactions."""

    @property
    def factor_names(self) -> Sequence[str]:
        raise NotImplementedError

    @property
    def terms(self) -> Sequence[str]:
        return list(self.factors_of_terms)

    @property
    def factors_of_terms(self) -> Mapping[str, tuple[int, ...]]:
        """For each term, in order, the positions of its factors."""
        names = self.factor_names
        subsets = (each for size in range(1, len(names) + 1) for each in combinations(range(len(names)), size))
        return {":".join(names[position] for position in subset): subset for subset in subsets}

    def term_named(self, name: str) -> str | None:
        return next((term for term in self.terms if term_key(term) == term_key(name)), None)

    def factor_name_faults(self, paths: Sequence[Path]) -> Iterator[Fault]:
        yield from name_faults(self.factor_names, paths)
        for name, path in zip(self.factor_names, paths, strict=True):
            if name in _RESERVED_FACTORS or ":" in name:
                yield Fault(
                    path, f"Rename {quoted(name)}: a factor has no colon, and is not {', '.join(_RESERVED_FACTORS)}."
                )


def name_faults(names: Sequence[str], paths: Sequence[Path]) -> Iterator[Fault]:
    """Faults for duplicate names, and for names that would make a model's name ambiguous."""
    for index, (name, path) in enumerate(zip(names, paths, strict=True)):
        if name in names[:index]:
            yield Fault(path, f"{quoted(name)} is used twice. Rename one.")
        elif name == NULL_MODEL or "+" in name.split(" "):
            yield Fault(path, f"Rename {quoted(name)}: it could be taken for the name of a model.")
