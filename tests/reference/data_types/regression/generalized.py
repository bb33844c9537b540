"""The five families that are not Gaussian, by summing likelihood times prior on a lattice.

A model has at most four parameters, beside one random intercept that an inner trapezoid rule integrates out.
Small designs with several random terms are importance sampled instead, over every effect at once.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from flint import arb
from scipy import linalg, special, stats

from tests.reference.draw import Draw
from tests.reference.importance import sampled_log_integral
from tests.reference.lattice import log_integral
from tests.reference.marginal import Reference

PLAIN_CASES = ("ordinary", "separation", "rare events", "heavy ties", "many rows")
MIXED_CASES = ("two rows each", "sd near 0", "large sd")
SEVERAL_TERMS = {
    "slopes": ["(1 + a | id)"],
    "nested": ["(1 | id)", "(1 | item)"],
    "crossed": ["(1 | id)", "(1 | item)"],
    "crossed slopes": ["(1 + a | id)", "(1 | item)"],
}
PROMISED, PROMISED_IF_MIXED, PROMISED_IF_SEVERAL = 2e-3, 0.02, 0.05
VALUES_AT_ONCE = 2**16


class Family(NamedTuple):
    name: str

    @property
    def cases(self) -> tuple[str, ...]:
        return PLAIN_CASES if self.name == "cox" else (*PLAIN_CASES, *MIXED_CASES, *SEVERAL_TERMS)

    def generate(self, draw: Draw, case: str | None = None) -> dict:
        case, rng = case or draw.choice(self.cases), np.random.default_rng(draw.getrandbits(64))
        make = _crossed_predictors if case in SEVERAL_TERMS else _mixed_predictors
        table, eta = (_predictors if case in PLAIN_CASES else make)(draw, rng, case)
        terms, outcome = [name for name in table if name in ("a", "x")], self._outcome(rng, case, eta)
        if np.ptp(outcome["y"]) == 0:
            return self.generate(draw, case)
        right = terms + SEVERAL_TERMS.get(case, ["(1 | id)"] * ("id" in table))
        if self.name == "cox" and draw.chance(0.3):
            table["site"], right = np.array(["p", "q"])[np.arange(len(eta)) // 3 % 2], [*right, "strata(site)"]
        if "exposure" in outcome:
            right.append("offset(log(exposure))")
        formula = f"{'Surv(time, y)' if self.name == 'cox' else 'y'} ~ {' + '.join(right)}"
        columns = {name: column.tolist() for name, column in (table | outcome).items()}
        fields = [{"a": "scale", "x": "covariate_scale", "id": "random_scale"}.get(name) for name in table]
        data = {"type": "linear_model", "family": self.name, "formula": formula, "table": columns}
        test = {field: draw.size((0.3, 2), (0.05, 10)) for field in fields if field and draw.chance(0.6)}
        if case in SEVERAL_TERMS:  # wider priors make a funnel that the reference's one proposal cannot cover
            test["random_scale"] = draw.uniform(0.2, 0.7)
        return {
            "data": data | ({"covariates": ["x"]} if "x" in table else {}),
            "test": test,
            "hypotheses": [{"name": f"M{size}", "terms": terms[:size]} for size in range(len(terms) + 1)],
        }

    def _outcome(self, rng: np.random.Generator, case: str, eta: np.ndarray) -> dict[str, np.ndarray]:
        rows, is_rare = len(eta), case == "rare events"
        eta = eta - is_rare * math.log(np.exp(eta).sum() / 3)
        if self.name == "cox":
            times = rng.exponential(size=rows) * np.exp(-eta)
            ends = rng.uniform(0.5, 1.5, rows) * (1 if is_rare else np.quantile(times, 0.8))
            seen = np.minimum(times, ends)
            if case == "heavy ties":
                seen = np.ceil(3 * stats.rankdata(seen) / rows)
            return {"time": seen, "y": (times < ends).astype(int)}
        if self.name in ("binomial", "ordinal"):
            cuts = [0] if self.name == "binomial" else [0, 4 if case == "heavy ties" else 1.5]
            return {"y": np.searchsorted(cuts, eta + rng.logistic(size=rows))}
        # The cap keeps a group's likelihood wide enough for the inner rule.
        means = np.exp(np.minimum(eta, 2.5))
        if self.name == "negative_binomial" and rng.random() < 0.7:
            means = means * rng.gamma(2, 0.5, rows)
        if case != "ordinary":
            return {"y": rng.poisson(means)}
        exposure = rng.choice([0.5, 20, 300], rows)
        return {"y": rng.poisson(means * exposure), "exposure": exposure}

    def reference(self, request: dict) -> dict[str, Reference]:
        table = {name: np.array(column) for name, column in request["data"]["table"].items()}
        test, has_slopes = request.get("test", {}), "(1 + a | id)" in request["data"]["formula"]
        has_several = has_slopes or "item" in table
        promised = PROMISED_IF_SEVERAL if has_several else PROMISED_IF_MIXED if "id" in table else PROMISED

        def log_marginal(terms: tuple[str, ...]) -> tuple[float, float]:
            columns = np.hstack([np.empty((len(table["y"]), 0)), *(_columns(table[name], test) for name in terms)])
            if has_several:
                joint = _Effects(self.name, table, columns, test, has_slopes)
                return sampled_log_integral(joint.joint_log_density, joint.size, promised / 10)
            model = _Cox(table, columns) if self.name == "cox" else _Rows(self.name, table, columns, test)
            return log_integral(model.log_density, model.size, promised / 20)

        models = {each["name"]: tuple(each["terms"]) for each in request["hypotheses"]}
        found = {terms: log_marginal(terms) for terms in {(), *models.values()}}
        null, null_error = found[()]
        return {
            name: Reference(arb(found[terms][0] - null), False, found[terms][1] + null_error + 1e-5, promised)
            for name, terms in models.items()
        }


def _predictors(draw: Draw, rng: np.random.Generator, case: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    rows = {"many rows": 100_000, "rare events": draw.randint(200, 5000)}.get(case) or draw.randint(8, 120)
    terms = draw.choice(("a", "x", "ax"))
    codes = np.arange(rows) % (draw.choice((2, 3)) if terms == "a" else 2)
    x = rng.normal(size=rows) if draw.chance(0.6) else rng.exponential(size=rows) - 1
    x = x.round(0 if case == "heavy ties" else 1)
    size = {"separation": 40, "many rows": draw.choice((0.01, 0.5))}.get(case, 0.7)
    eta = size * (draw.sign() * (codes - 0.5) * ("a" in terms) + draw.gauss(0, 1) * x * ("x" in terms))
    table = {"a": np.array(["u", "v", "w"])[codes], "x": draw.size((0.1, 100), (1e-30, 1e30)) * (x + 5)}
    return {name: table[name] for name in terms}, np.clip(eta, -200, 200)


def _mixed_predictors(draw: Draw, rng: np.random.Generator, case: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    each, subjects = (
        (2, draw.randint(20, 300)) if case == "two rows each" else (draw.randint(3, 6), draw.randint(4, 30))
    )
    sd, rows = {"sd near 0": 0.01, "large sd": 4}.get(case, 1.5), np.arange(each * subjects)
    codes = (rows if draw.chance(0.6) else rows // each) % 2
    table = {"a": np.array(["u", "v"])[codes], "id": np.char.add("s", (rows // each).astype(str))}
    return table, draw.gauss(0, 1) * (codes - 0.5) + rng.normal(0, sd, subjects)[rows // each]


def _crossed_predictors(draw: Draw, rng: np.random.Generator, case: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each subject has four rows. If they are nested, an item holds two subjects."""
    subjects = 6 if case == "nested" else draw.randint(3, 5)
    ids, within = np.divmod(np.arange(4 * subjects), 4)
    items, codes = ids // 2 if case == "nested" else within, (ids + within) % 2
    table = {"a": np.array(["u", "v"])[codes], "id": np.char.add("s", ids.astype(str))}
    if case != "slopes":
        table["item"] = np.char.add("i", items.astype(str))
    intercepts, slopes, of_items = rng.normal(0, draw.choice((0.01, 0.7)), (3, 6))
    return table, (draw.gauss(0, 1) + slopes[ids]) * (codes - 0.5) + intercepts[ids] + of_items[items]


def _columns(values: np.ndarray, test: dict) -> np.ndarray:
    """Scaled so that their coefficients are standard normal in the prior."""
    if values.dtype.kind != "U":
        return stats.zscore(values / abs(values).max())[:, None] * test.get("covariate_scale", 0.5)
    levels, codes = np.unique(values, return_inverse=True)
    return linalg.null_space(np.ones((1, len(levels))))[codes] * test.get("scale", 1) / math.sqrt(2)


def _log_normal(points: np.ndarray) -> np.ndarray:
    return -(points**2 + math.log(2 * math.pi)).sum(axis=1) / 2


def _exponential(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A standard exponential variable, and the log density of t. Both tails in t are short, which saves nodes."""
    logs = t - np.exp(-t)
    return np.exp(logs), logs + np.log1p(np.exp(-t)) - np.exp(logs)


class _Rows:
    """Independent rows, given any random intercept. Factors that all models share are left out.

    A point holds the coefficients, then the family's own parameters, and then any random sd.
    """

    def __init__(self, family: str, table: dict[str, np.ndarray], columns: np.ndarray, test: dict) -> None:
        outcome = np.unique(table["y"], return_inverse=True)[1] if family == "ordinal" else table["y"]
        offsets = np.log(table.get("exposure", np.ones(len(outcome))))
        cells, cell_of = np.unique(np.column_stack([outcome, offsets, columns]), axis=0, return_inverse=True)
        self.family, self.y, self.offsets, self.columns = family, cells[:, 0].astype(int), cells[:, 1], cells[:, 2:]
        self.is_mixed, self.random_scale = "id" in table, test.get("random_scale", 1)
        groups = table.get("id", np.zeros(len(outcome)))
        patterns = Counter(tuple(np.bincount(cell_of[groups == each], minlength=len(cells))) for each in set(groups))
        self.patterns, self.repeats = np.array(list(patterns), dtype=float), np.array(list(patterns.values()))
        self.own = {"ordinal": self.y.max(), "negative_binomial": 2}.get(family, 1)
        self.size = columns.shape[1] + self.own + self.is_mixed
        self.log_rate = math.log(outcome.sum() / np.exp(offsets).sum())

    def log_density(self, points: np.ndarray, step: float) -> np.ndarray:
        z = np.arange(-6.5, 6.5, step / 6) if self.is_mixed else np.zeros(1)
        parts = len(points) * len(z) * max(self.patterns.shape) // VALUES_AT_ONCE + 1
        return np.concatenate([self._log_density(some, z) for some in np.array_split(points, parts) if len(some)])

    def _log_density(self, points: np.ndarray, z: np.ndarray) -> np.ndarray:
        slopes, own, last = np.split(points, np.cumsum([self.columns.shape[1], self.own]), axis=1)
        eta, log_prior = (slopes @ self.columns.T + self.offsets)[:, None], _log_normal(slopes)
        if self.is_mixed:
            sd, sd_prior = _exponential(last)
            eta, log_prior = eta + (self.random_scale * sd * z)[..., None], log_prior + sd_prior[:, 0]
        logs, own_prior = getattr(self, f"_{self.family}")(eta, own[:, None])
        logs = np.maximum(logs, -1e200).reshape(-1, len(self.y)) @ self.patterns.T
        logs = logs.reshape(len(points), len(z), -1) + special.log_softmax(-z * z / 2)[:, None]
        top = logs.max(axis=1)
        return log_prior + own_prior.ravel() + (top + np.log(np.exp(logs - top[:, None]).sum(axis=1))) @ self.repeats

    def _binomial(self, eta: np.ndarray, intercept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return special.log_expit((2 * self.y - 1) * (eta + intercept)), -(intercept**2) / 200

    def _poisson(self, eta: np.ndarray, intercept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eta = eta + (intercept + self.log_rate)
        return self.y * eta - np.exp(eta) - special.gammaln(self.y + 1), 0 * intercept

    def _negative_binomial(self, eta: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eta, (phi, log_prior) = eta + (own[..., :1] + self.log_rate), _exponential(own[..., 1:])
        square = phi**2
        # Γ(y + 1/φ²) / Γ(1/φ²) is summed term by term, since it would cancel where φ is small.
        rising = np.cumsum(np.log1p(square * np.maximum(np.arange(-1, self.y.max()), 0)), axis=2)[..., self.y]
        logs = (
            rising
            - special.gammaln(self.y + 1)
            + self.y * eta
            - (self.y + 1 / square) * np.logaddexp(0, np.log(square) + eta)
        )
        return logs, log_prior

    def _ordinal(self, eta: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parameters are the first cut and the logs of the gaps. The cuts' logistic values are sorted uniforms."""
        gaps, end = np.exp(own[..., 1:]), np.full((len(own), 1, 1), np.inf)
        cuts = np.cumsum(np.concatenate([own[..., :1], gaps], axis=2), axis=2)
        edges, widths = np.concatenate([-end, cuts, end], axis=2), np.concatenate([end, gaps, end], axis=2)
        logs = special.log_expit(edges[..., self.y + 1] - eta) + special.log_expit(eta - edges[..., self.y])
        log_prior = (special.log_expit(cuts) + special.log_expit(-cuts)).sum(axis=2) + own[..., 1:].sum(axis=2)
        return logs + np.log(-np.expm1(-widths))[..., self.y], log_prior


class _Effects(_Rows):
    """Several random terms. A point ends with each term's sd, and then with all effects, in units of their sds."""

    def __init__(self, family: str, table: dict[str, np.ndarray], columns: np.ndarray, test: dict, has_slopes: bool):
        super().__init__(family, table, columns, test)
        self.y = np.unique(table["y"], return_inverse=True)[1] if family == "ordinal" else table["y"]
        terms = [1.0 * (table[name][:, None] == np.unique(table[name])) for name in ("id", "item") if name in table]
        if has_slopes:
            terms.append(terms[0] * np.where(table["a"] == "u", 1, -1)[:, None] / math.sqrt(2))
        self.columns, self.random, self.widths = columns, np.hstack(terms), [each.shape[1] for each in terms]
        self.size = columns.shape[1] + self.own + len(terms) + sum(self.widths)

    def joint_log_density(self, points: np.ndarray) -> np.ndarray:
        slopes, own, last, z = np.split(points, np.cumsum([self.columns.shape[1], self.own, len(self.widths)]), axis=1)
        sds, sd_priors = _exponential(last)
        eta = slopes @ self.columns.T + (self.random_scale * sds.repeat(self.widths, axis=1) * z) @ self.random.T
        # The intercept, or the first cut, is measured from the mean of eta. That shear has a Jacobian of 1.
        own = own + np.outer(eta.mean(axis=1), np.eye(self.own)[0]) * (1 if self.family == "ordinal" else -1)
        logs, own_prior = getattr(self, f"_{self.family}")(eta[:, None], own[:, None])
        return logs.sum(axis=(1, 2)) + own_prior.ravel() + sd_priors.sum(axis=1) + _log_normal(slopes) + _log_normal(z)


class _Cox:
    """Efron's partial likelihood: the k-th of d tied events sees its risk set less k/d of the tied ones."""

    def __init__(self, table: dict[str, np.ndarray], columns: np.ndarray) -> None:
        sites, self.size, self.strata = table.get("site", np.zeros(len(columns))), columns.shape[1], []
        for site in np.unique(sites):
            (rows,) = (sites == site).nonzero()
            # Latest first, and at each time the censored before the events.
            rows = rows[np.lexsort((table["y"][rows], -table["time"][rows]))]
            times, (events,) = -table["time"][rows], table["y"][rows].nonzero()
            stops = np.searchsorted(times, times[events], "right")
            starts = events[np.searchsorted(times[events], times[events])]
            self.strata.append((columns[rows], events, starts, stops, (events - starts) / (stops - starts)))

    def log_density(self, points: np.ndarray, step: float) -> np.ndarray:
        return _log_normal(points) + [sum(self._log_likelihood(at, *each) for each in self.strata) for at in points]

    @staticmethod
    def _log_likelihood(point, columns, events, starts, stops, shares) -> float:
        eta = columns @ point
        sums = np.append(-np.inf, np.logaddexp.accumulate(eta))
        risks = sums[stops] + np.log(1 - shares + shares * np.exp(sums[starts] - sums[stops]))
        return (eta[events] - risks).sum()


FAMILIES = {name: Family(name) for name in ("binomial", "poisson", "negative_binomial", "ordinal", "cox")}
