"""The models that a set of terms allows: their names, prior weights and constraints, and which of them have a term."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from schemas.data.regression.linear import NULL_MODEL
from schemas.hypotheses import TermsHypothesis
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from schemas.wire.fields import Json
from service.engines.frame import Frame, Term
from service.engines.linear import Constraints, Submodel, masks_of
from service.handlers.model import Candidate, Inclusion, refuse
from service.handlers.regression.constraints import constraints_of, find_term
from service.numerics.budget import spend

MOST_MODELS = 2**15
MOST_PAIRED_LEVELS = 6
_COST_OF_A_MODEL = 100
_MOST_NAMED_TERMS = 4


class _Intercept(Term):
    """The product of no variables. It equals `Term(())`, by which engines know it."""

    @property
    def name(self) -> str:
        return "intercept"


INTERCEPT = _Intercept(())


@dataclass(frozen=True)
class TermsCandidate(Candidate):
    terms: tuple[str, ...]
    """The names of its tested terms."""
    mask: int
    constraints: Constraints | None = field(default=None, init=False)

    def describe(self) -> Json:
        return {"terms": self.terms}


@dataclass(frozen=True)
class ConstrainedCandidate(TermsCandidate):
    constraints: Constraints | None = None
    wording: Json = field(default_factory=dict)
    """How an answer shows the constraints."""

    def describe(self) -> Json:
        return super().describe() | self.wording


@dataclass(frozen=True)
class ModelSpace:
    """It never sees the outcome or a likelihood, so it serves every engine."""

    fixed: Sequence[Term]
    """Each interaction comes after its lower-order terms."""
    random: Sequence[Term] = ()
    frame: Frame = Frame(0, {})
    """The predictors, whose levels constraints refer to. It is empty for summary statistics."""
    keep: Sequence[str] = ()
    pairs: str | None = None
    """A factor whose post hoc comparisons replace the default models."""
    is_factorial: bool = True
    """False for all-subsets regression, which has no interactions and so no matched models."""
    model_prior: str | None = None

    def term_named(self, name: str, path: Path) -> Term:
        term = INTERCEPT if name == INTERCEPT.name and INTERCEPT in self.fixed else find_term(name, self.fixed)
        if term is None:
            cure = suggestion(name, [term.name for term in self.fixed])
            raise InvalidRequestError(Fault(path, f"There is no fixed term {quoted(name)}. {cure}"))
        return term

    @cached_property
    def kept(self) -> Sequence[Term]:
        """The fixed terms that every model has."""
        kept = [self.term_named(name, ("test", "keep", at)) for at, name in enumerate(self.keep)]
        for term in self.fixed:
            if term not in kept and any(_is_marginal_to(term, each) for each in kept):
                refuse("keep", f"An interaction comes with its lower terms. Keep {quoted(term.name)} too.")
        return [term for term in self.fixed if term in kept]

    @cached_property
    def tested(self) -> dict[Term, int]:
        """The other fixed terms, each with its bit in a model's mask."""
        return {term: 1 << at for at, term in enumerate(self.fixed) if term not in self.kept}

    def with_kept(self, names: Collection[str]) -> list[Term]:
        return [term for term in self.fixed if term.name in names or term in self.kept]

    def mask(self, names: Collection[str]) -> int:
        return sum(1 << self.fixed.index(term) for term in self.with_kept(names))

    @cached_property
    def null(self) -> Submodel:
        return self._post_hoc_models(self.pairs)[0] if self.pairs else TermsCandidate(NULL_MODEL, 1, (), self.mask(()))

    def default_hypotheses(self, prior_odds: float | None) -> Sequence[TermsCandidate]:
        """Every model that respects marginality: by size, and then in the order of the terms."""
        if self.pairs is not None:
            return self._post_hoc_models(self.pairs)
        steps = [
            (at + 1, term.name, bit, sum(own for other, own in self.tested.items() if _is_marginal_to(other, term)))
            for at, (term, bit) in enumerate(self.tested.items())
        ]
        found = [TermsCandidate(NULL_MODEL, 1.0, (), self.null.mask)]
        models = [(0, found[0].terms, found[0].mask)]
        for size in range(1, len(steps) + 1):
            # Each model of the last size gains one later term, whose lower-order terms it has.
            models = [
                (following, (*terms, name), mask | bit)
                for start, terms, mask in models
                for following, name, bit, lower in steps[start:]
                if mask & lower == lower
            ]
            if self.is_factorial and len(found) + len(models) > MOST_MODELS:
                detail = (
                    f"The formula has over {MOST_MODELS:,} models, more than can be weighed. Put the terms that need "
                    "no test in `test.keep`, or give the models that matter as `hypotheses`."
                )
                raise InvalidRequestError(Fault(("data", "formula"), detail))
            spend(_COST_OF_A_MODEL * len(models))
            weight = 1 / math.comb(len(steps), size) if self.model_prior == "beta_binomial" else 1.0
            weight *= prior_odds or 1.0
            found += [TermsCandidate(" + ".join(terms), weight, terms, mask) for _, terms, mask in models]
        return found

    def phrase(self, model: TermsCandidate) -> str:
        """What one of the default models claims."""
        if self.pairs is not None:
            return str(model.describe()["description"])
        if not model.terms:
            lowest = [term for term in self.tested if not any(_is_marginal_to(each, term) for each in self.tested)]
            if len(lowest) > _MOST_NAMED_TERMS:
                return f"no effect of any of the {len(self.tested)} terms"
            return _claim([term.name for term in lowest], is_present=False)
        return _claim(model.terms, is_present=True)

    def _post_hoc_models(self, name: str) -> list[ConstrainedCandidate]:
        """A model for each partition of a factor's levels into sets with equal effects. The null is first."""
        factor = self.frame.factors.get(name)
        if factor is None or Term((name,)) not in self.tested:
            known = [term.name for term in self.tested if term.name in self.frame.factors]
            cure = suggestion(name, known) if known else "List a column in `factors`, and add it to the formula."
            refuse("pairs", f"{quoted(name)} is not a factor whose main effect is tested. {cure}")
        if len(factor.levels) > MOST_PAIRED_LEVELS:
            cure = "Give the mergings that matter as `hypotheses` with `equal`, or see the contrasts of /v1/posterior."
            refuse("pairs", f"This takes a factor of at most {MOST_PAIRED_LEVELS} levels. {cure}")
        found = []
        for blocks in sorted(_partitions(len(factor.levels)), key=max):
            words = " ≠ ".join(
                " = ".join(level for level, own in zip(factor.levels, blocks, strict=True) if own == block)
                for block in range(max(blocks) + 1)
            )
            terms = tuple(term.name for term in self.tested if any(blocks) or name not in term.variables)
            label, constraints = words if any(blocks) else NULL_MODEL, Constraints(((name, blocks),))
            found.append(ConstrainedCandidate(label, 1.0, terms, self.mask(terms), constraints, {"description": words}))
        if len({each.name for each in found}) < len(found):
            refuse("pairs", "Levels with = or ≠ in their names give two models one name. Rename them.")
        return found

    def candidate(self, hypothesis: TermsHypothesis, path: Path) -> TermsCandidate:
        names = {self.term_named(name, (*path, "terms", at)).name for at, name in enumerate(hypothesis.terms)}
        terms = tuple(term.name for term in self.tested if term.name in names)
        fields = hypothesis.name, hypothesis.prior_weight, terms, self.mask(names)
        if not (given := getattr(hypothesis, "constraints", None)):
            return TermsCandidate(*fields)
        try:
            constraints = constraints_of(given, self.frame, self.with_kept(names))
        except InvalidRequestError as error:
            raise InvalidRequestError(*(fault.under(*path, "constraints") for fault in error.faults)) from None
        return ConstrainedCandidate(*fields, constraints, {"constraints": given})

    def inclusions(self, models: Sequence[Submodel]) -> list[Inclusion]:
        if self.pairs is not None:
            levels = self.frame.factors[self.pairs].levels
            blocks = np.array([each.constraints.merges[0][1] for each in models if each.constraints]).T
            pairs = combinations(range(len(levels)), 2)
            return [Inclusion(f"{levels[one]} ≠ {levels[other]}", blocks[one] != blocks[other]) for one, other in pairs]
        masks, found = masks_of(models, len(self.fixed)), []
        for term, bit in self.tested.items():
            has_term, matched = masks & bit > 0, None
            if self.is_factorial:
                higher = sum(other_bit for other, other_bit in self.tested.items() if _is_marginal_to(term, other))
                with_term = has_term & (masks & higher == 0) & np.isin(masks ^ bit, masks)
                matched = with_term, np.isin(masks, masks[with_term] ^ bit)
            found.append(Inclusion(term.name, has_term, matched))
        return found


def _claim(terms: Sequence[str], *, is_present: bool) -> str:
    names = [term.replace(":", " × ") for term in terms if term != INTERCEPT.name]
    claims = []
    if names:
        start, last = ("an effect" if len(names) == 1 else "effects", " and ") if is_present else ("no effect", " or ")
        claims.append(f"{start} of {last.join(filter(None, (', '.join(names[:-1]), names[-1])))}")
    if len(names) < len(terms):
        claims.append("a free intercept" if is_present else "the intercept at its null value")
    return " and ".join(claims)


def _is_marginal_to(term: Term, interaction: Term) -> bool:
    """The intercept is marginal to none: effects sum to zero, so they mean the same whether or not it is fixed."""
    return term != INTERCEPT and set(term.variables) < set(interaction.variables)


def _partitions(size: int) -> Iterator[tuple[int, ...]]:
    """Every set partition, as the block of each element. The first has a single block."""
    if size == 1:
        yield (0,)
        return
    for earlier in _partitions(size - 1):
        yield from ((*earlier, new) for new in range(max(earlier) + 2))
