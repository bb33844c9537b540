"""A request's size is checked before its memory or its time is taken."""

import json
import subprocess
import sys
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

from benchmarks.fuzz import ADDRESS_SPACE
from benchmarks.harness import BIN, post, service
from schemas.wire.faults import InvalidRequestError
from service.analyses.run import answer_to, request_for
from service.doubts.review import DOUBTS
from service.engines.linear import one_by_one
from service.numerics.budget import Items, OverBudgetError, first_of, limited_to, spend
from service.numerics.log_value import LogValue

T_TEST = {"data": {"type": "t_test", "t": 2.1, "n1": 30}}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@pytest.mark.parametrize(("levels", "groups"), [(1000, 500), (300, 300), (700, 30)])
def test_slopes_of_many_levels_are_refused_in_little_memory(rng, levels, groups):
    table = {
        "y": rng.normal(size=2000).round(2).tolist(),
        "a": [f"a{row % levels}" for row in range(2000)],
        "g": [f"g{row % groups}" for row in rng.permutation(2000)],
    }
    body = {"data": {"type": "linear_model", "formula": "y ~ a + (1 + a | g)", "table": table}, "confirm": list(DOUBTS)}
    tracemalloc.start()
    try:
        with pytest.raises(InvalidRequestError) as refusal:
            answer_to("evidence", request_for("evidence", body))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [(each.pointer, each.code) for each in refusal.value.faults] == [("/data/formula", "too_large")]
    assert peak < 200e6


def test_a_pilot_is_stopped_once_it_has_overrun_its_share():
    with limited_to(1e10), pytest.raises(OverBudgetError) as error, first_of(Items("rows", 1000, "rows"), 10):
        spend(1e9)
        pytest.fail("the pilot went on")
    assert error.value.fitting == Items("rows", 0, "rows")


def test_a_pilot_leaves_the_rest_of_the_budget():
    with limited_to(1e10):
        with first_of(Items("rows", 1000, "rows"), 10):
            spend(1e7)
        with pytest.raises(OverBudgetError):
            spend(1e10)
        spend(9.9e9)


def test_many_models_are_refused_after_a_few_and_otherwise_keep_their_order():
    tried = []

    def log_marginal(at):
        tried.append(at)
        spend(1e7)
        return LogValue(np.array([at]), np.zeros(1))

    with limited_to(1e10), pytest.raises(OverBudgetError) as error:
        one_by_one(range(4096), log_marginal)
    assert (len(tried), error.value.fitting) == (10, Items("hypotheses", 666, "models"))
    with limited_to(1e10):
        assert one_by_one(range(64), log_marginal).value.ravel().tolist() == list(range(64))


@linux_only
def test_the_server_names_the_cap_that_stops_a_chart():
    with service(address_space=ADDRESS_SPACE) as server, closing(server.connect()) as connection:
        with pytest.raises(RuntimeError, match=r"422.*`ulimit -v` allows this process 4 GB"):
            post(connection, "/v1/evidence?format=svg", T_TEST)
        assert "$schema" in json.loads(post(connection, "/v1/evidence?format=vega-lite", T_TEST))


@linux_only
@pytest.mark.parametrize(("cap", "is_drawn"), [("--as=34359738368", False), ("--data=4096000000", True)])
def test_the_command_draws_under_a_cap_on_data_but_not_on_address_space(tmp_path, cap, is_drawn):
    command = ["prlimit", cap, BIN / "bayes-evidence", "evaluate", "-", "--chart", tmp_path / "chart.png"]
    done = subprocess.run(command, input=json.dumps(T_TEST), capture_output=True, text=True, check=False)
    assert (done.returncode == 0, (tmp_path / "chart.png").exists()) == (is_drawn, is_drawn)
    assert ("`ulimit -v` allows this process 32 GB" in done.stderr) != is_drawn
