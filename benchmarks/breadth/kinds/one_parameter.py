"""Data with one parameter."""

from random import Random

from pingouin import bayesfactor_binom, bayesfactor_pearson, bayesfactor_ttest

from benchmarks.breadth.kind import Json, Kind, tests_around


def count(random: Random, trials: int, chance: float) -> int:
    return min(max(round(random.gauss(trials * chance, (trials * chance * (1 - chance)) ** 0.5)), 0), trials)


def t_test(random: Random, n: int) -> Json:
    return {"t": round(random.gauss(1, 2), 4), "n1": n, "n2": n + random.randint(0, 9)}


def welch(random: Random, n: int) -> Json:
    first = {"mean1": round(random.gauss(0.3, 0.3), 3), "sd1": round(random.uniform(0.7, 2), 3), "n1": n}
    return first | {"mean2": 0, "sd2": 1, "n2": n + random.randint(0, 9), "variances": "unequal"}


def two_proportions(random: Random, n: int) -> Json:
    treatment = {"treatment_successes": count(random, 10 * n, 0.22), "treatment_trials": 10 * n}
    return treatment | {"control_successes": count(random, 10 * n, 0.2), "control_trials": 10 * n}


def two_rates(random: Random, n: int) -> Json:
    treatment = {"treatment_events": count(random, 100 * n, 0.008), "treatment_exposure": 10 * n}
    return treatment | {"control_events": count(random, 100 * n, 0.01), "control_exposure": 10 * n}


def estimate(random: Random, n: int) -> Json:
    return {"estimate": round(random.gauss(0.2, 0.3), 4), "se": round(2 / n**0.5, 4)}


KINDS = [
    Kind(
        "t_test",
        t_test,
        tests_around(0, 0.35),
        study=({"n1": 50, "n2": 50}, 0.5),
        pingouin={"default": lambda row: bayesfactor_ttest(row["t"], row["n1"], row["n2"])},
        targets={"default": 60, "one-sided": 15, "informed one-sided": 4, "interval null": 3},
        in_r={
            "evidence": "ttest.tstat(rnorm(1, 1, 2), 100, 100)",
            "robustness": "for (r in seq(0.05, 2, length.out = points)) ttest.tstat(2, 100, 100, rscale = r)",
            "sequential": "for (n in 20 * seq_len(looks)) ttest.tstat(rnorm(1, 1, 2), n, n)",
        },
    ),
    Kind(
        "t_test (Welch)",
        welch,
        tests_around(0, 0.35) | {"interval null": {"null_interval": [-0.1, 0.1], "units": "sd"}},
        targets={"one-sided": 2, "informed one-sided": 2, "interval null": 2},
    ),
    Kind(
        "correlation",
        lambda random, n: {"r": round(random.uniform(-0.6, 0.6), 4), "n": n},
        tests_around(0, 0.2),
        study=({"n": 80}, 0.3),
        pingouin={
            "default": lambda row: bayesfactor_pearson(row["r"], row["n"]),
            "one-sided": lambda row: bayesfactor_pearson(row["r"], row["n"], alternative="greater"),
        },
        targets={"default": 3, "one-sided": 50},
    ),
    Kind(
        "binomial",
        lambda random, n: {"successes": count(random, n, 0.55), "trials": n},
        tests_around(0.5, 0.1),
        adds_up=True,
        study=({"trials": 100}, 0.65),
        pingouin={"default": lambda row: bayesfactor_binom(row["successes"], row["trials"])},
        targets={"default": 20},
        in_r={"evidence": "proportionBF(rbinom(1, 100, 0.55), 100, 0.5)"},
    ),
    Kind(
        "poisson",
        lambda random, n: {"events": count(random, 100 * n, 0.022), "exposure": n},
        tests_around(2, 0.4, {"null_value": 2, "prior": {"type": "gamma", "shape": 2, "rate": 1}}),
        adds_up=True,
        study=({"exposure": 50}, 2.6),
    ),
    Kind(
        "estimate",
        estimate,
        tests_around(0, 0.35, {"prior": {"type": "cauchy", "scale": 0.7}}),
        study=({"se": 0.2}, 0.5),
    ),
    Kind(
        "two_proportions",
        two_proportions,
        tests_around(0, 0.3),
        adds_up=True,
        study=({"treatment_trials": 10_000, "control_trials": 10_000, "control_rate": 0.02}, 0.3),
        targets={"default": 4},
    ),
    Kind("kendall", lambda random, n: {"tau": round(random.uniform(-0.4, 0.4), 4), "n": n}, tests_around(0, 0.15)),
    Kind("two_rates", two_rates, tests_around(0, 0.3), adds_up=True),
    Kind(
        "pooled",
        lambda random, n: {"studies": [{"type": "t_test", **t_test(random, n)} for _ in range(5)]},
        tests_around(0, 0.35),
        ("evidence", "robustness", "posterior"),
    ),
    Kind(
        "meta_analysis",
        lambda random, n: {"measure": "smd", "studies": [estimate(random, n + 9 * at) for at in range(12)]},
        tests_around(0, 0.35),
        ("evidence", "robustness", "posterior"),
    ),
]
