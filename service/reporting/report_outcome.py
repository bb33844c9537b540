"""The outcome of a generalized linear model in words: its successes, events, censoring or ordered values."""

import numpy as np

from schemas.data.regression.linear_model import LinearModelData
from service.engines.sampled.cox import Cox
from service.engines.sampled.families import Binomial
from service.engines.sampled.ordinal import Ordinal
from service.frames.observed import Observations
from service.reporting.numbers import number_text
from service.reporting.words import counted, listed


def outcome_in_words(data: LinearModelData) -> tuple[str, str]:
    """What completes "The data were ...", and a sentence on the outcome's values, without its full stop."""
    table: Observations = data.table
    name, second, rows = table.formula.left[0], table.formula.left[-1], len(table.rows)
    observed = f"{counted(rows, 'observation')} of {name}"
    match table.family:
        case Binomial(successes=successes, trials=trials) if table.formula.response:
            totals = f"{counted(successes.sum(), 'success', 'successes')} in {counted(trials.sum(), 'trial')}"
            return f"{counted(rows, 'row')} of successes ({name}) and failures ({second})", f"There were {totals}"
        case Binomial(successes=successes):
            return observed, f"We counted {name} = {data.success}, which occurred in {int(successes.sum()):,} of them"
        case Cox(event=event):
            events = int(event.sum())
            censored = f"the other {rows - events:,} {'was' if rows - events == 1 else 'were'}"
            return (
                f"{counted(rows, 'time')} to an event ({name})",
                f"Of these, {events:,} ended in the event ({second} = {data.success}), "
                f"and {censored if events < rows else 'none were'} right-censored",
            )
        case Ordinal() if table.order:
            ranks, counts = np.unique(table.outcome, return_counts=True)
            values = [f"{table.order[int(rank) - 1]} (n = {n:,})" for rank, n in zip(ranks, counts, strict=True)]
            return observed, f"From the lowest to the highest, its values were {listed(values)}"
        case Ordinal():
            return observed, f"Its {len(np.unique(table.outcome))} distinct values were taken in rising order"
    least, most = (number_text(each, 10) for each in (table.outcome.min(), table.outcome.max()))
    return observed, f"The counts ran from {least} to {most}, and totalled {int(table.outcome.sum()):,}"
