"""The model of data whose hypotheses are sets of terms: a model space beside an engine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import numpy as np

from schemas.hypotheses import SCALE_NAMES, LinearTest, TermsHypothesis
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted
from service.engines.frame import Term
from service.engines.linear import CollinearError, DesignError, Engine, Scales, UnresolvedError
from service.handlers.model import Inclusion, Model, Sensitivity, Variation
from service.handlers.regression.scales import ANOVA_SCALES, REGRESSION_SCALES, ScaleCurve, scale_sensitivity
from service.handlers.regression.space import ModelSpace, TermsCandidate
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

E = TypeVar("E", bound=Engine)

SCALE_FIELDS = ("scale", "covariate_scale", "random_scale")
"""The fields of `test`, in the order of `Scales`."""


class TermsModel(Model[TermsCandidate], Generic[E]):
    """A subclass supplies the space and the engine."""

    test: LinearTest
    kind = "relative"
    selects_terms = True
    named_scales = ANOVA_SCALES
    design_path: ClassVar[Path] = ("data",)
    """The field to blame if the engine refuses the design."""

    space: ModelSpace
    engine: E
    scale_fields: tuple[str, ...] = ("scale",)
    """Those that some term uses."""
    unresolved = (
        "The average over the prior variances cannot be found accurately enough. That happens with many terms "
        "or levels, with strong terms that nearly stand in for each other, and with a nearly exact fit."
    )
    """Why the engine may miss the allowed error."""

    def _scales_of(self, test: LinearTest) -> Scales:
        covariate = getattr(test, "covariate_scale", None) or "medium"
        if isinstance(covariate, str):
            covariate = REGRESSION_SCALES[SCALE_NAMES.index(covariate)]
        return Scales(self.scale_of(test.scale), covariate, getattr(test, "random_scale", None) or 1.0)

    @cached_property
    def scales(self) -> Scales:
        return self._scales_of(self.test)

    @property
    def settings(self) -> LinearTest:
        scales = {field: self.scales[SCALE_FIELDS.index(field)] for field in self.scale_fields}
        return self.test.replace(**scales, prior_odds=None)

    @property
    def common_terms(self) -> Sequence[Term]:
        return [*self.space.kept, *self.space.random]

    def default_hypotheses(self) -> Sequence[TermsCandidate]:
        return self.space.default_hypotheses(self.test.prior_odds)

    def phrase(self, hypotheses: Sequence[TermsCandidate]) -> str | None:
        return self.space.phrase(hypotheses[0]) if len(hypotheses) == 1 else None

    def candidates(self, hypotheses: Sequence[TermsHypothesis]) -> Sequence[TermsCandidate]:
        return [self.space.candidate(each, ("hypotheses", at)) for at, each in enumerate(hypotheses)]

    def inclusions(self, hypotheses: Sequence[TermsCandidate], *, are_default: bool) -> Sequence[Inclusion]:
        return self.space.inclusions(hypotheses)

    def log_marginals(self, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        return self._log_marginals(self.engine, hypotheses, self.scales)

    def _log_marginals(self, engine: Engine, hypotheses: Sequence[TermsCandidate], scales: Scales) -> LogValue:
        with self.refusing(scales, "Drop a term, or give `hypotheses` with fewer terms or constraints"):
            return engine.log_marginals(hypotheses, self.space.null, scales)

    def sensitivity(self, hypotheses: Sequence[TermsCandidate], variation: Variation) -> Sensitivity:
        field = self.field_to_vary(variation, *self.scale_fields)
        kind = SCALE_FIELDS.index(field)

        def at(values: Floats) -> LogValue:
            return self._log_marginals(self.engine, hypotheses, self.scales._replace(**{Scales._fields[kind]: values}))

        own = float(self.scales[kind])
        return scale_sensitivity(field, own, ScaleCurve(at, own, len(hypotheses)))

    @contextmanager
    def refusing(self, scales: Scales, fewer_terms: str) -> Iterator[None]:
        """Turns an engine's errors into faults. `fewer_terms` says how to ask this analysis about smaller models."""
        code = "invalid"
        try:
            yield
        except DesignError as error:
            detail, code = str(error), error.code
        except CollinearError as error:
            names = " and ".join(quoted(term.name) for term in error.terms)
            cause = "are collinear" if len(error.terms) > 1 else "has no slope in some level"
            detail = f"{names} {cause}, so the effects cannot be told apart. Drop a term, or add rows that differ."
        except UnresolvedError:
            code = "not_computable"
            detail = f"{self.unresolved} {fewer_terms}, or use fewer levels."
            defaults = self._scales_of(self.test.blank())
            if any(np.any(own != default) for own, default in zip(scales, defaults, strict=True)):
                detail += " A prior scale nearer its default may also help."
        else:
            return
        raise InvalidRequestError(Fault(self.design_path, detail, code=code))
