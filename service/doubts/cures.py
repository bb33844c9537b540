"""The words that lead from a request to the same question with random terms."""

from typing import Any

from service.doubts.mixed_model import MixedModel, formula_with
from service.doubts.variance_components import cells_of, is_constant_within
from service.engines.sampled.cox import Cox
from service.frames.formula_tokens import written


def with_groups(data: Any, model: MixedModel) -> str:
    """`model` has the random intercepts that the data need."""
    if isinstance(model.family, Cox):
        return _for_survival(data, model)
    formula = formula_with(data, model.with_slopes().random)
    if not data.origin:
        return f"Use `{formula}`{', without `variances`' if getattr(data, 'variances', None) else ''}."
    family, success = (" with the `family` `binomial`", ", `success`") if data.additive_fields else ("", "")
    cure = f"Use `{formula}` as a `linear_model`{family}, with only `table`{success}, `missing` and `levels` beside it."
    return cure if model.fixed else f"{cure} As its `test`, give `intercept`: the value that you test against."


def _for_survival(data: Any, model: MixedModel) -> str:
    """Cox's model takes no random terms. Strata serve, unless they would absorb a predictor."""
    formula, variables = data.table.formula, {name for term in model.fixed for name in term.variables}
    groups = list(dict.fromkeys(name for group in model.groups for name in group))
    cells = cells_of(model.frame, groups) * (data.table.family.strata.max() + 1) + data.table.family.strata
    if not any(is_constant_within(model.values(name), cells) for name in variables):
        return f"Use `{data.formula.strip()} + {' + '.join(f'strata({written(name)})' for name in groups)}`."
    time, event = map(formula.written, formula.left)
    terms = [":".join(map(formula.written, term.variables)) for term in formula.fixed]
    terms += [f"factor({written(name)})" for name in formula.strata if name not in variables]
    exponential = f"{event} ~ {' + '.join(terms)} + offset(log({time}))"
    return (
        "`cox` takes no random terms, but an exponential survival model does. It takes the hazard to be constant over "
        f"time. Use `{formula_with(data, model.with_slopes().random, exponential)}` as a `linear_model` with the "
        "`family` `poisson`. It needs times above 0, and events written as 1 and 0, without `success`."
    )
