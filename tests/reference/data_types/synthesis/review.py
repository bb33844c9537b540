"""A request's studies and priors, as arrays."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

LOG_RATIOS = ("log_odds_ratio", "log_risk_ratio", "log_hazard_ratio")
UNITS = {"smd": 1, "fisher_z": 0.5, **dict.fromkeys(LOG_RATIOS, math.pi / math.sqrt(3))}
TAU_SCALE = 0.15


class Review(NamedTuple):
    """Signs are changed so that journals favor positive estimates; the priors on the mean are symmetric."""

    estimates: np.ndarray
    errors: np.ndarray
    clusters: np.ndarray | None
    moderators: dict[str, np.ndarray]  # columns, scaled so that their coefficients are standard normal
    unit: float
    prior: str  # "cauchy" or "normal", around 0
    scale: float

    def columns(self, names: tuple[str, ...]) -> np.ndarray:
        return np.hstack([np.empty((len(self.errors), 0)), *(self.moderators[name] for name in names)])


def review_of(request: dict) -> Review:
    data, test = request["data"], request.get("test", {})
    studies, unit = data["studies"], test.get("unit") or UNITS[data["measure"]]
    sign = -1 if data.get("publication_bias") == "negative" else 1
    scale, prior = test.get("moderator_scale", unit / 2), test.get("prior", {"type": "cauchy"})
    return Review(
        sign * np.array([each["yi"] for each in studies], float),
        np.sqrt([each["vi"] for each in studies]),
        np.array([each["cluster"] for each in studies]) if "cluster" in studies[0] else None,
        {name: scale * _columns([each[name] for each in studies]) for name in data.get("moderators", ())},
        unit,
        prior["type"],
        prior.get("sd") or test.get("scale", unit / math.sqrt(2)),
    )


def _columns(values: list) -> np.ndarray:
    if isinstance(values[0], str):
        levels, codes = np.unique(values, return_inverse=True)
        return linalg.null_space(np.ones((1, len(levels))))[codes] / math.sqrt(2)
    centred = np.array(values) - np.mean(values)
    return centred[:, None] / centred.std() / 2
