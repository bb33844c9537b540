"""One table, from a data type to its handler."""

from typing import Any

from schemas.contest import Contest
from schemas.data.summary import Summary
from schemas.hypotheses import Test
from service.handlers.binomial import BinomialHandler
from service.handlers.estimate import EstimateHandler
from service.handlers.handler import Handler, Question
from service.handlers.poisson import PoissonHandler
from service.handlers.t_test import TTestHandler

_HANDLERS: dict[str | None, Handler[Any]] = {
    "binomial": BinomialHandler(),
    "poisson": PoissonHandler(),
    "t_test": TTestHandler(),
    "estimate": EstimateHandler(),
}
_DEFAULT_TEST = Test()


def handler_for(data: Summary) -> Handler[Any]:
    return _HANDLERS[data.tag]


def question_of(contest: Contest) -> Question[Any]:
    """The request with its shorthand expanded and its defaults filled in."""
    data, test = contest.subject, contest.test or _DEFAULT_TEST
    handler = handler_for(data)
    if contest.hypotheses is None:
        return Question(data, handler.expand(data, test), test)
    return Question(data, [handler.complete(data, hypothesis) for hypothesis in contest.hypotheses], test)
