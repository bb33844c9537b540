"""Linear models of observations or of their cells, whose effects can be constrained and estimated."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

import numpy as np

from schemas.constraints import Constraint
from schemas.data.regression.linear import NULL_MODEL
from schemas.hypotheses import ConstrainedHypothesis, FactorialTest
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from schemas.wire.fields import Json
from service.engines.frame import Frame, Term
from service.engines.gaussian.design import MOST_CELLS, TooLargeError
from service.engines.gaussian.equations import CollinearError, Scales
from service.engines.gaussian.fit import ExactFitError
from service.engines.gaussian.models import Models
from service.handlers.model import Inclusion, refuse
from service.handlers.regression.constraints import Constraints, Merges, find_term, merged, partitions
from service.handlers.regression.linear import FactorialModel, TermsCandidate
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue, stacked

MOST_PAIRED_LEVELS = 6


class Observed(NamedTuple):
    frame: Frame
    fixed: Sequence[Term]
    random: Sequence[Term]
    outcome: Floats
    within: float = 0.0


@dataclass(frozen=True)
class ConstrainedCandidate(TermsCandidate):
    given: Sequence[Constraint] | None = None
    constraints: Constraints = field(default_factory=Constraints)
    description: str | None = None

    def describe(self) -> Json:
        words = {"description": self.description} if self.description else {}
        return super().describe() | words | ({"constraints": self.given} if self.given else {})


class ObservedModel(FactorialModel):
    test: FactorialTest
    tolerance: ClassVar[float]
    """For the log of each model against the intercept alone."""
    design_path: ClassVar[Path]
    """The field to blame for a design that cannot be weighed."""

    @property
    @abstractmethod
    def observed(self) -> Observed: ...

    @property
    def kept(self) -> Sequence[Term]:
        """The fixed terms that every model has."""
        return ()

    @property
    def common_terms(self) -> Sequence[Term]:
        return [*self.kept, *self.observed.random]

    @property
    def scales(self) -> Scales:
        return self.scales_of(self.test)

    def scales_of(self, test: Any) -> Scales:
        return Scales(float(floats(self.scale_of(test.scale))))

    @cached_property
    def tested(self) -> Sequence[Term]:
        return [term for term in self.observed.fixed if term not in self.kept]

    @cached_property
    def variables_of_terms(self) -> Mapping[str, frozenset[str]]:
        return {term.name: frozenset(term.variables) for term in self.tested}

    def term_named(self, name: str, path: Path) -> Term:
        fixed = self.observed.fixed
        term = find_term(name, fixed)
        if term is None:
            cure = suggestion(name, [term.name for term in fixed])
            raise InvalidRequestError(Fault(path, f"There is no fixed term {quoted(name)}. {cure}"))
        return term

    def fixed_terms(self, names: Collection[str]) -> list[Term]:
        """Those with these names, and those that are kept."""
        return [term for term in self.observed.fixed if term.name in names or term in self.kept]

    def bits(self, names: Collection[str]) -> int:
        return sum(1 << self.observed.fixed.index(term) for term in self.fixed_terms(names))

    @contextmanager
    def refusing(self) -> Iterator[None]:
        try:
            yield
        except CollinearError as error:
            names = " and ".join(quoted(term.name) for term in error.terms)
            cause = "are collinear" if len(error.terms) > 1 else "has no slope in some level"
            detail = f"{names} {cause}, so the effects cannot be told apart. Drop a term, or add rows that differ."
        except ExactFitError:
            detail = (
                "There are no residual degrees of freedom, or the terms fit the outcome exactly. Drop the highest "
                "interaction or random slope, or any term that holds the outcome; or add rows."
            )
        except TooLargeError:
            detail = (
                f"The design is too large: beside its largest group it may have {MOST_CELLS:,} columns, and fewer with "
                "very many rows or levels. Drop random slopes or interactions, or make a factor of many levels a group."
            )
        else:
            return
        raise InvalidRequestError(Fault(self.design_path, detail))

    def refuse_as_unresolved(self, scales: Scales, fewer_terms: str) -> InvalidRequestError:
        """`fewer_terms` says how this analysis can be asked about smaller models."""
        detail = (
            "The average over the prior variances cannot be found accurately enough. That happens with many terms or "
            "levels, with strong terms that nearly stand in for each other, and with a nearly exact fit. "
            f"{fewer_terms}, or use fewer levels."
        )
        if not all(np.all(own == usual) for own, usual in zip(scales, self.scales_of(self.test.blank()), strict=True)):
            detail += " A prior scale nearer its default may also help."
        return InvalidRequestError(Fault(self.design_path, detail))

    @cached_property
    def unmerged(self) -> Models:
        return Models(*self.observed)

    def _models(self, merges: Merges) -> Models:
        return Models(*self.observed._replace(frame=merged(self.observed.frame, merges))) if merges else self.unmerged

    def default_hypotheses(self) -> Sequence[TermsCandidate]:
        return super().default_hypotheses() if self.test.pairs is None else self._mergings(self.test.pairs)

    def _mergings(self, name: str) -> list[ConstrainedCandidate]:
        factor = self.observed.frame.factors.get(name)
        if factor is None or Term((name,)) not in self.tested:
            known = [term.name for term in self.tested if term.name in self.observed.frame.factors]
            cure = suggestion(name, known) if known else "List a column in `factors`, and add it to the formula."
            refuse("pairs", f"{quoted(name)} is not a factor whose main effect is tested. {cure}")
        if len(factor.levels) > MOST_PAIRED_LEVELS:
            cure = "Give the mergings that matter as `hypotheses` with `equal`, or see the contrasts of /v1/posterior."
            refuse("pairs", f"This takes a factor of at most {MOST_PAIRED_LEVELS} levels. {cure}")
        found = []
        for places in sorted(partitions(len(factor.levels)), key=max):
            sets = [
                [level for level, own in zip(factor.levels, places, strict=True) if own == at]
                for at in range(max(places) + 1)
            ]
            words = " ≠ ".join(" = ".join(each) for each in sets)
            terms = tuple(term.name for term in self.tested if any(places) or name not in term.variables)
            constraints = Constraints(((name, places),))
            found.append(
                ConstrainedCandidate(words if any(places) else NULL_MODEL, 1.0, terms, None, constraints, words)
            )
        if len({each.name for each in found}) < len(found):
            refuse("pairs", "Levels with = or ≠ in their names give two models one name. Rename them.")
        return found

    def candidates(self, hypotheses: Sequence[ConstrainedHypothesis]) -> Sequence[TermsCandidate]:
        found = []
        for index, each in enumerate(hypotheses):
            own = {self.term_named(name, ("hypotheses", index, "terms", at)).name for at, name in enumerate(each.terms)}
            try:
                constraints = Constraints.of(each.constraints or (), self.observed.frame, self.fixed_terms(own))
            except InvalidRequestError as error:
                raise InvalidRequestError(
                    *(fault.under("hypotheses", index, "constraints") for fault in error.faults)
                ) from None
            names = tuple(term.name for term in self.tested if term.name in own)
            found.append(ConstrainedCandidate(each.name, each.prior_weight, names, each.constraints, constraints))
        return found

    def inclusions(self, hypotheses: Sequence[TermsCandidate], *, are_default: bool) -> Sequence[Inclusion]:
        if self.test.pairs is None:
            return super().inclusions(hypotheses, are_default=are_default)
        levels = self.observed.frame.factors[self.test.pairs].levels
        places = np.array([_constraints(each).merges[0][1] for each in hypotheses]).T
        pairs = combinations(range(len(levels)), 2)
        return [Inclusion(f"{levels[one]} ≠ {levels[other]}", places[one] != places[other]) for one, other in pairs]

    def log_marginals(self, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        return self._log_marginals(hypotheses, self.scales)

    def _log_marginals(self, hypotheses: Sequence[TermsCandidate], scales: Scales) -> LogValue:
        """Against H0."""
        value, error = np.empty((2, len(hypotheses), scales.size))
        is_plain = np.array([_constraints(each) == Constraints() for each in hypotheses])
        with self.refusing():
            self.require_residual()
            if is_plain.any():
                models = np.array([self.bits(each.terms) for each in hypotheses])[is_plain]
                found = self.unmerged.log_bayes_factors(models, self.bits(()), scales, self.tolerance)
                value[is_plain], error[is_plain] = found
            if not is_plain.all():
                null = self._mergings(self.test.pairs)[0] if self.test.pairs else TermsCandidate(NULL_MODEL, 1.0, ())
                base = self._log_factor(null, scales)
                others = (hypotheses[at] for at in np.flatnonzero(~is_plain).tolist())
                each = [
                    LogValue(*np.zeros((2, 1))) if one == null else self._log_factor(one, scales).minus(base)
                    for one in others
                ]
                value[~is_plain], error[~is_plain] = stacked(each)
        if not np.all(error <= self.allowed_error + 1e-13 * abs(value)):
            raise self.refuse_as_unresolved(scales, "Drop a term, or give `hypotheses` with fewer terms or constraints")
        return LogValue(value, error)

    def require_residual(self) -> None:
        """For data whose own checks cannot tell."""

    def _log_factor(self, hypothesis: TermsCandidate, scales: Scales) -> LogValue:
        """Against the intercept alone."""
        constraints, model = _constraints(hypothesis), self.bits(hypothesis.terms)
        models = self._models(constraints.merges)
        if not (constraints.orders or constraints.signs):
            return models.log_bayes_factor(model, scales, self.tolerance)
        region, log_prior = constraints.region(models.fit(model).equations)
        return models.log_bayes_factor(model, scales, self.tolerance, region).minus(log_prior)

    def log_marginals_at_each(self, hypotheses: Sequence[TermsCandidate], field: str, values: Floats) -> LogValue:
        own, kind = self.scales, ("scale", "covariate_scale", "random_scale").index(field)
        return self._log_marginals(hypotheses, Scales._make((*own[:kind], values, *own[kind + 1 :])))


def _constraints(hypothesis: TermsCandidate) -> Constraints:
    return hypothesis.constraints if isinstance(hypothesis, ConstrainedCandidate) else Constraints()
