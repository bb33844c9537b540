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
    """A hypothesis with nothing left to defaults."""

    name: str
    weight: float

    def describe(self) -> Json:
        """What an answer says of it, beside its name."""
        return {}


C = TypeVar("C", bound=Candidate)


class Inclusion(NamedTuple):
    """Which hypotheses have a term."""

    term: str
    has_term: Flags
    matched: tuple[Flags, Flags] | None = None
    """Those with the term and those without it that differ in nothing else."""


class Variation(NamedTuple):
    """A request to vary a number in the priors of some compared hypotheses."""

    field: str | None
    varied: tuple[int, ...]
    """The positions of those on the side that was chosen."""
    is_default: bool
    """Whether they came from the shorthand, and none was singled out."""


@dataclass(frozen=True)
class Sensitivity:
    """The marginal likelihoods as a function of one number."""

    field: str
    value: float | None
    """As the request has it."""
    log_marginals: Callable[[Floats], LogValue]
    """A line for each hypothesis, and a column for each value."""
    faults_at: Callable[[float], list[Fault]]
    peaks: Sequence[float] = ()
    """Values near which the evidence may change far faster than elsewhere."""
    part_alone: "Sensitivity | None" = None
    """Where the number is in one part of a mixture, the same with that part as the whole prior."""


def refuse(field: str, detail: str) -> NoReturn:
    raise InvalidRequestError(Fault(("test", field), detail))


MODELS: dict[type[Summary], "type[Model[Any]]"] = {}


class Model(ABC, Generic[C]):
    """Some data, with the means to weigh hypotheses against them. Numeric fields may be columns of one length."""

    data_type: ClassVar[type[Summary]]
    """A subclass that sets this is the model of that type."""
    named_scales: ClassVar[tuple[float, float, float] | None] = None
    """The values of `medium`, `wide` and `ultrawide`."""
    selects_terms: ClassVar[bool] = False
    """Whether its hypotheses are many models, of which the most probable leads."""

    allowed_error: ClassVar[float] = 1e-3
    """In the log of a marginal likelihood."""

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
        """Those that the shorthand stands for."""

    def default_comparisons(self) -> Sequence[Sides]:
        """Those that go with the shorthand, unless they are each later hypothesis over the first."""
        return ()

    def candidate(self, hypothesis: Any) -> C:
        """A user's hypothesis, for data that take any."""
        raise NotImplementedError

    def candidates(self, hypotheses: Sequence[Any]) -> Sequence[C]:
        return [self.candidate(each) for each in hypotheses]

    @abstractmethod
    def log_marginals(self, hypotheses: Sequence[C]) -> LogValue:
        """A line for each hypothesis and a column for each row. A single request has one row."""

    @abstractmethod
    def sensitivity(self, hypotheses: Sequence[C], variation: Variation) -> Sensitivity: ...

    @property
    def parameter(self) -> Parameter | None:
        return None

    @property
    def settings(self) -> Test | None:
        """What in `test` shapes the priors and shows in no hypothesis, with its defaults filled in."""
        return None

    @property
    def priors_follow_data(self) -> bool:
        """Whether the usual hypotheses differ from row to row."""
        return False

    def inclusions(self, hypotheses: Sequence[C], *, are_default: bool) -> Sequence[Inclusion] | None:
        """The terms whose evidence is summed over hypotheses, if there are any."""
        return None

    def scale_of(self, scale: Floats | str | None) -> Floats | None:
        """The shorthand's scale as a number, or None where it has no default or no such name."""
        if scale is not None and not isinstance(scale, str):
            return scale
        return self.named_scales[SCALE_NAMES.index(scale or "medium")] if self.named_scales else None

    def only_field(self, variation: Variation, *fields: str) -> str:
        """The field to vary, for a model that has just a few."""
        if variation.field not in (None, *fields):
            detail = f"For this data only {' or '.join(f'`{field}`' for field in fields)} can vary."
            raise InvalidRequestError(Fault(("vary", "field"), detail))
        return variation.field or fields[0]


@dataclass(frozen=True)
class FixedCandidate(Candidate):
    """One of two models that the type of data sets."""

    is_null: bool
    meaning: str

    def describe(self) -> Json:
        return {"description": self.meaning}


def two_models(test: Test, null: str, alternative: str) -> list[FixedCandidate]:
    return [FixedCandidate("H0", 1.0, True, null), FixedCandidate("H1", test.prior_odds or 1.0, False, alternative)]
