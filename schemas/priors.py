"""The families of prior distributions."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import (
    Bound,
    Flag,
    Many,
    Number,
    Numbers,
    range_faults,
    raw_scale,
    raw_value,
    shape_or_df,
    standard_scale,
)
from schemas.wire.loading import Nested, Tagged
from schemas.wire.record import Record, Union, declarations, needs, subclasses_in, wire

_STANDARD_SCALE = standard_scale()
_STANDARD_RANGES = {"sd": _STANDARD_SCALE, "scale": _STANDARD_SCALE, "rate": Number(1e-6, 1e15)}
_NO_PREDICTIONS = "so it makes no predictions"


class Prior(Record):
    def faults_for(self, parameter: Parameter) -> Iterator[Fault]:
        """Faults that arise when this prior is placed on the given parameter."""
        raise NotImplementedError

    def completed_for(self, parameter: Parameter) -> Self:
        return self

    @property
    def can_be_cut(self) -> bool:
        return False

    def cuts_divided_by(self, unit: Numbers) -> Self:
        cuts = {name: end for name, end in self.parameters().items() if name in ("lower", "upper")}
        return self.replace(**{name: end / unit for name, end in cuts.items() if end is not None})

    def parameters(self) -> dict[str, Numbers | None]:
        """The numeric fields, keyed by path. An absent truncation bound is None."""
        fields = declarations(type(self)).items()
        return {name: getattr(self, name) for name, each in fields if isinstance(each.field, Number)}

    def with_parameter(self, path: str, value: Numbers) -> Self:
        return self.replace(**{path: value})

    def part_at(self, path: str) -> tuple["Prior", str]:
        """The mixture component (or this prior) that holds a parameter, and the parameter's name in it."""
        return self, path

    def parameter_faults(self, path: str, value: float) -> list[Fault]:
        """The faults that this prior would have with one parameter set to `value`."""
        return range_faults(declarations(type(self))[path].field, value) or [*self.with_parameter(path, value).faults()]


class PointPrior(Prior):
    """The parameter has exactly this value."""

    tag = "point"
    value: Numbers = wire(raw_value(), "The value of the parameter. It may be an end of the parameter's range.")

    def faults_for(self, parameter: Parameter) -> Iterator[Fault]:
        return parameter.range_faults("value", self.value)


class ContinuousPrior(Prior):
    lower: Numbers | None = wire(Bound("-Inf"), "Truncates the prior below this value of the parameter.", None)
    upper: Numbers | None = wire(Bound("Inf"), "Truncates the prior above this value of the parameter.", None)

    @property
    def keeps_outside(self) -> bool:
        return getattr(self, "outside", False)

    @property
    def can_be_cut(self) -> bool:
        return not self.keeps_outside

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def cut(self, lower: float | None, upper: float | None) -> Self:
        """The prior truncated to these bounds, as well as to its own."""
        lowers, uppers = (
            [end for end in ends if end is not None] for ends in ((lower, self.lower), (upper, self.upper))
        )
        return self.replace(lower=max(lowers, default=None), upper=min(uppers, default=None))

    @needs("lower", "upper")
    def check_cut(self) -> Iterator[Fault]:
        if self.lower is not None and self.upper is not None and self.lower >= self.upper:
            yield Fault(("upper",), "`upper` must be above `lower`. For one exact value, use a `point` prior.")

    def faults_for(self, parameter: Parameter) -> Iterator[Fault]:
        if mismatch := self.range_mismatch(parameter):
            yield Fault(("type",), mismatch)
        for name, value in vars(self).items():
            if name in _STANDARD_RANGES:
                yield from parameter.scale_faults(name, value, _STANDARD_RANGES[name])
            elif name in ("lower", "upper", "mean", "location", "center") and value is not None:
                yield from parameter.size_faults(name, value)
        if not self.keeps_mass(parameter):
            yield Fault(
                (),
                f"This prior has no mass left where the {parameter.name} can lie ({parameter.range_text}), "
                f"{_NO_PREDICTIONS}. Widen its cut, or choose another prior.",
            )

    def range_mismatch(self, parameter: Parameter) -> str | None:
        """An error message, if this family is not defined on the parameter's range."""
        return None

    def keeps_mass(self, parameter: Parameter) -> bool:
        least, most = max(self.support[0], parameter.lower), min(self.support[1], parameter.upper)
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        if self.keeps_outside:
            return bool(least < min(lower, most) or max(upper, least) < most)
        return bool(max(lower, least) < min(upper, most))


class UniformPrior(ContinuousPrior):
    """Every value from `lower` to `upper` is equally likely. They default to the ends of a bounded range."""

    tag = "uniform"

    def faults_for(self, parameter: Parameter) -> Iterator[Fault]:
        for name, end in (("lower", parameter.lower), ("upper", parameter.upper)):
            if getattr(self, name) is None and math.isinf(end):
                yield Fault(
                    (name,),
                    f"A uniform prior without this end is improper, {_NO_PREDICTIONS}. "
                    f"Give `{name}`, or use a prior with tails, such as `normal` or `cauchy`.",
                )
        yield from super().faults_for(parameter)

    def completed_for(self, parameter: Parameter) -> Self:
        return self.replace(
            lower=parameter.lower if self.lower is None else self.lower,
            upper=parameter.upper if self.upper is None else self.upper,
        )


class ShapedPrior(ContinuousPrior):
    outside: bool = wire(Flag(), "Whether to keep the part outside `lower` and `upper` instead. It needs both.", False)

    @needs("outside", "lower", "upper")
    def check_outside(self) -> Iterator[Fault]:
        if self.outside and (self.lower is None or self.upper is None):
            yield Fault(("outside",), "`outside` needs both `lower` and `upper`. For one side, give one cut alone.")


class NormalPrior(ShapedPrior):
    """A normal distribution."""

    tag = "normal"
    mistaken_fields: ClassVar = {"variance": "Give its root, as `sd`.", "precision": "Give 1 / √precision, as `sd`."}
    mean: Numbers = wire(raw_value(), "The mean, before any truncation.", 0.0)
    sd: Numbers = wire(raw_scale(), "The standard deviation, before any truncation.")


class LocationScalePrior(ShapedPrior):
    mistaken_fields: ClassVar = {"sd": "Give its `scale`, which is not its standard deviation."}
    location: Numbers = wire(raw_value(), "The centre, before any truncation.", 0.0)
    scale: Numbers = wire(raw_scale(), "The scale, before any truncation.")


class CauchyPrior(LocationScalePrior):
    """A Cauchy distribution: half its mass lies within one scale of its centre."""

    tag = "cauchy"


class LogisticPrior(LocationScalePrior):
    """A logistic distribution."""

    tag = "logistic"


class StudentTPrior(LocationScalePrior):
    """A shifted and scaled Student t distribution."""

    tag = "student_t"
    df: Numbers = wire(shape_or_df(), "The degrees of freedom.")


class BetaPrior(ShapedPrior):
    """A beta distribution, stretched over the range of a bounded parameter."""

    tag = "beta"
    alpha: Numbers = wire(shape_or_df(), "The first shape parameter. A larger value moves the mass up.")
    beta: Numbers = wire(shape_or_df(), "The second shape parameter. A larger value moves the mass down.")

    def range_mismatch(self, parameter: Parameter) -> str | None:
        detail = f"A beta prior needs a bounded parameter, and the {parameter.name} runs {parameter.range_text}."
        return None if parameter.is_bounded else f"{detail} Use `normal`, `cauchy` or `gamma`."


class CosinePrior(ShapedPrior):
    """For Kendall's τ: a density proportional to cos(πτ/2)^(2α − 1). Then sin(πτ/2) is a stretched beta (α, α)."""

    tag = "cosine"
    mistaken_fields: ClassVar = dict.fromkeys(("scale", "kappa"), "Give its inverse, as `alpha`.")
    alpha: Numbers = wire(shape_or_df(), "The shape. A larger value concentrates the mass at 0, and 1/2 is uniform.")

    def range_mismatch(self, parameter: Parameter) -> str | None:
        detail = f"A cosine prior runs from -1 to 1, and the {parameter.name} runs {parameter.range_text}."
        others = "`beta`" if parameter.is_bounded else "`normal` or `cauchy`"
        return None if (parameter.lower, parameter.upper) == (-1, 1) else f"{detail} Use {others}."


class GammaPrior(ShapedPrior):
    """A gamma distribution, with mean shape / rate."""

    tag = "gamma"
    mistaken_fields: ClassVar = {"scale": "Give its inverse, as `rate`."}
    shape: Numbers = wire(shape_or_df(), "The shape parameter.")
    rate: Numbers = wire(raw_scale(), "The rate parameter, which is 1 / scale.")
    negative: bool = wire(Flag(), "Whether to reflect the distribution onto the negative values.", False)

    @property
    def support(self) -> tuple[float, float]:
        return (-math.inf, 0.0) if self.negative else (0.0, math.inf)


class InverseGammaPrior(ShapedPrior):
    """An inverse gamma distribution, with mode scale / (shape + 1)."""

    tag = "inverse_gamma"
    shape: Numbers = wire(shape_or_df(), "The shape parameter.")
    scale: Numbers = wire(raw_scale(), "The scale parameter.")

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf


class LogitPrior(ShapedPrior):
    center: Numbers = wire(Number(0, 1, exclusive=True), "The median, as a probability.", 0.5)
    scale: Numbers = wire(raw_scale(), "The scale, in log odds.")

    def range_mismatch(self, parameter: Parameter) -> str | None:
        detail = f"This prior is for a probability, not for the {parameter.name}. Use `normal` or `logistic`."
        return None if (parameter.lower, parameter.upper) == (0, 1) else detail


class LogitNormalPrior(LogitPrior):
    """The log odds of a probability are normal."""

    tag = "logit_normal"


class LogitLogisticPrior(LogitPrior):
    """The log odds of a probability are logistic."""

    tag = "logit_logistic"


SIMPLE_PRIORS = Union(
    "SimplePrior", "Any prior but a mixture.", tuple(kind for kind in subclasses_in(globals(), Prior) if kind.tag)
)


class MixtureComponent(Record):
    """One component of a mixture."""

    weight: float = wire(raw_scale(), "The component's weight, after its truncation. Weights are normalised.")
    prior: Prior = wire(Tagged(SIMPLE_PRIORS), "The component's prior, which cannot itself be a mixture.")


class MixturePrior(Prior):
    """A weighted mixture of priors, such as a spike and a slab."""

    tag: ClassVar[str] = "mixture"
    components: Sequence[MixtureComponent] = wire(Many(Nested(MixtureComponent), 2, 32), "The weighted priors to mix.")

    def faults_for(self, parameter: Parameter) -> Iterator[Fault]:
        for index, component in enumerate(self.components):
            for fault in component.prior.faults_for(parameter):
                yield fault.under("components", index, "prior")

    def completed_for(self, parameter: Parameter) -> Self:
        parts = [part.replace(prior=part.prior.completed_for(parameter)) for part in self.components]
        return self.replace(components=parts)

    def parameters(self) -> dict[str, Numbers | None]:
        return {
            f"components/{index}/{name}": value
            for index, part in enumerate(self.components)
            for name, value in ({"weight": part.weight} | part.prior.parameters()).items()
        }

    def _component_at(self, path: str) -> tuple[MixtureComponent, str]:
        _, index, name = path.split("/")
        return self.components[int(index)], name

    def with_parameter(self, path: str, value: Numbers) -> Self:
        old, name = self._component_at(path)
        new = (
            old.replace(weight=value) if name == "weight" else old.replace(prior=old.prior.with_parameter(name, value))
        )
        return self.replace(components=[new if part is old else part for part in self.components])

    def part_at(self, path: str) -> tuple[Prior, str]:
        component, name = self._component_at(path)
        return (self, path) if name == "weight" else (component.prior, name)

    def parameter_faults(self, path: str, value: float) -> list[Fault]:
        component, name = self._component_at(path)
        return range_faults(raw_scale(), value) if name == "weight" else component.prior.parameter_faults(name, value)


PRIORS = Union(
    "Prior",
    "A distribution of the parameter. It is truncated to its own bounds and to the parameter's range, and then "
    "renormalised. For a standardised parameter, locations and bounds are at most 1e6 in size, scales run "
    "from 1e-6 to 1e6, and a rate from 1e-6 to 1e15. A location or bound is 0 or at least 1e-150 in size.",
    (*SIMPLE_PRIORS.variants, MixturePrior),
)
