"""What the analyses ask of a data type."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, NoReturn, TypeVar

from schemas.data.summary import Summary
from schemas.hypotheses import SCALE_NAMES, Sides, Test
from schemas.parameter import Parameter
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json
from service.engines.frame import Term
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue


@dataclass(frozen=True)
class Candidate:
    """A hypothesis with all of its defaults filled in."""

    name: str
    weight: float

    def describe(self) -> Json:
        """The fields that describe it in an answer, besides its name."""
        return {}


C = TypeVar("C", bound=Candidate)


class Inclusion(NamedTuple):
    """Which hypotheses have a term."""

    term: str
    has_term: Flags
    matched: tuple[Flags, Flags] | None = None
    """The matched models, with and without the term: pairs that differ only in it, and lack its interactions."""


class AveragedTerm(NamedTuple):
    """A term that is in some of the models which every hypothesis averages over."""

    term: str
    prior_probability: float
    log_marginals: LogValue
    """Each hypothesis's with the term and without it. Shape (hypotheses, 2)."""


class Variation(NamedTuple):
    """A request to vary a hyperparameter in the priors of some compared hypotheses."""

    field: str | None
    varied: tuple[int, ...]
    """The indices of the hypotheses whose priors vary."""
    is_default: bool
    """Whether they are the default hypotheses, and the request names none of them."""


@dataclass(frozen=True)
class Sensitivity:
    """The marginal likelihoods as a function of one hyperparameter."""

    field: str
    value: float | None
    """Its value in the request."""
    log_marginals: Callable[[Floats], LogValue]
    """Returns shape (hypotheses, values)."""
    faults_at: Callable[[float], list[Fault]]
    peaks: Sequence[float] = ()
    """Values near which the evidence may change far faster than elsewhere."""
    component_alone: "Sensitivity | None" = None
    """If the hyperparameter belongs to one component of a mixture prior, the curve under that component alone."""


def refuse(field: str, detail: str) -> NoReturn:
    raise InvalidRequestError(Fault(("test", field), detail))


MODELS: dict[type[Summary], "type[Model[Any]]"] = {}


class Model(ABC, Generic[C]):
    """Data, with their marginal likelihood under any hypothesis. A numeric field may be an array over data sets."""

    data_type: ClassVar[type[Summary]]
    """A subclass that sets this is the model of that type."""
    named_scales: ClassVar[tuple[float, float, float] | None] = None
    """The values of `medium`, `wide` and `ultrawide`."""
    selects_terms: ClassVar[bool] = False
    """Whether its hypotheses are sets of terms. The answer then leads with the most probable model."""

    allowed_error: float = 1e-3
    """The largest numerical error that is accepted in a log marginal likelihood."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "data_type" in vars(cls):
            MODELS[cls.data_type] = cls

    def __init__(self, data: Summary, test: Test, given: Summary | None = None) -> None:
        self.data, self.test, self.given = data, test, given

    @property
    @abstractmethod
    def kind(self) -> str:
        """What its marginal likelihoods are: `probability`, `density` or `relative`."""

    @property
    def common_terms(self) -> Sequence[Term]:
        """The kept and random terms, which every one of its linear models has."""
        return ()

    @abstractmethod
    def default_hypotheses(self) -> Sequence[C]:
        """The hypotheses that `test` implies, for a request without `hypotheses`."""

    def default_comparisons(self) -> Sequence[Sides]:
        """The comparisons of the default hypotheses. If empty, each later one is compared with the first."""
        return ()

    def phrase(self, hypotheses: Sequence[C]) -> str | None:
        """What these default hypotheses claim between them, such as "an effect". None leaves them their names."""
        return self.phrases[hypotheses[0].name != "H0"] if len(hypotheses) == 1 and self.phrases else None

    @property
    def phrases(self) -> Sequence[str]:
        """What H0 and H1 claim, for a type whose default hypotheses are those two."""
        return ()

    def candidate(self, hypothesis: Any) -> C:
        """Resolves one of the request's `hypotheses`, for a type that accepts them."""
        raise NotImplementedError

    def candidates(self, hypotheses: Sequence[Any]) -> Sequence[C]:
        return [self.candidate(each) for each in hypotheses]

    @abstractmethod
    def log_marginals(self, hypotheses: Sequence[C]) -> LogValue:
        """Shape (hypotheses, data sets). A single request has one data set."""

    @abstractmethod
    def sensitivity(self, hypotheses: Sequence[C], variation: Variation) -> Sensitivity: ...

    @property
    def parameter(self) -> Parameter | None:
        return None

    @property
    def settings(self) -> Test | None:
        """The prior settings in `test` that no hypothesis reports, with their defaults filled in."""
        return None

    @property
    def priors_follow_data(self) -> bool:
        """Whether the default priors differ between data sets."""
        return False

    def inclusions(self, hypotheses: Sequence[C], *, are_default: bool) -> Sequence[Inclusion] | None:
        """The terms that get an inclusion Bayes factor, if any do."""
        return None

    def averaged_terms(self, hypotheses: Sequence[C]) -> Sequence[AveragedTerm]:
        """Further terms that get one, though no hypothesis states whether it has them."""
        return ()

    def scale_of(self, scale: Floats | str | None) -> Floats | None:
        """A prior scale as a number. None for a named or omitted scale, if this type has no named scales."""
        if scale is not None and not isinstance(scale, str):
            return scale
        return self.named_scales[SCALE_NAMES.index(scale or "medium")] if self.named_scales else None

    def field_to_vary(self, variation: Variation, *fields: str) -> str:
        """The field to vary, which must be one of `fields`. The first is the default."""
        if variation.field not in (None, *fields):
            detail = f"For this data only {' or '.join(f'`{field}`' for field in fields)} can vary."
            raise InvalidRequestError(Fault(("vary", "field"), detail))
        return variation.field or fields[0]


@dataclass(frozen=True)
class FixedCandidate(Candidate):
    """The null or the alternative, for a data type that has only those two."""

    is_null: bool
    meaning: str

    def describe(self) -> Json:
        return {"description": self.meaning}


def two_models(test: Test, null: str, alternative: str) -> list[FixedCandidate]:
    return [FixedCandidate("H0", 1.0, True, null), FixedCandidate("H1", test.prior_odds or 1.0, False, alternative)]
