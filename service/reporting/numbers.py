"""Number formats for sentences and charts."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from schemas.wire.fields import to_shown_digits

_PLAIN_EXPONENTS = range(-4, 6)
"""The powers of ten that are written out in full."""
_MAX_EXTRA_DECIMALS = 3
"""The most decimals to show beyond those that an interval's width warrants."""


def factor_text(log_factor: float) -> str:
    """Formats a Bayes factor of at least 1, to three significant digits or as 3.1e412."""
    if log_factor < math.log(999_500):
        factor = math.exp(log_factor)
        return f"{factor:#.3g}" if factor < 99.95 else f"{float(f'{factor:.3g}'):,.0f}"
    digits = log_factor / math.log(10)
    if digits > 1e7:  # the leading digits are not known
        return f"10^({digits:.3g})".replace("e+0", "e").replace("e+", "e")
    exponent = math.floor(digits - math.log10(0.995))
    return f"{10 ** (digits - exponent):.1f}e{exponent}"


def ratio_text(log_factor: float) -> str:
    """Formats any Bayes factor. One below 1 is written as a reciprocal: 1/6.40."""
    if not math.isfinite(log_factor):
        return "∞" if log_factor > 0 else "0" if log_factor < 0 else "undefined"
    text = factor_text(abs(log_factor))
    return f"1/{text}" if log_factor < 0 and text != "1.00" else text


def number_text(value: float, digits: int = 4) -> str:
    """Formats to at most `digits` significant digits, without trailing zeros: 0.7071, 250, 1e-7."""
    if abs(value) < 1e6 and value == round(value):
        return str(round(value))
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent and 0 <= int(exponent) < 6:
        return f"{value:.0f}"
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def rounded_text(value: Any) -> str:
    """For priors, and for numbers that the user sent."""
    return number_text(to_shown_digits(float(value)), 15)


def statistic_text(value: Any) -> str:
    """For a standardised statistic that was computed, such as t or r. Rounding noise around 0 prints as 0."""
    if 0.9995 <= abs(value) < 1:  # a correlation that is only near 1 must not print as 1
        return number_text(float(value), min(-_exponent(1 - abs(value)), 6))
    return number_text(round(float(value), 3), 3)


def mean_text(mean: Any, sd: Any) -> str:
    """A mean with its standard deviation, both to the decimals that show three digits of the latter."""
    if not sd:
        return rounded_text(mean)
    decimals = 2 - int(f"{sd:.2e}".partition("e")[2])
    shown = (
        f"{each:z.{max(decimals, 0)}f}" if _exponent(sd) in _PLAIN_EXPONENTS else number_text(round(each, decimals), 15)
        for each in (float(mean), float(sd))
    )
    return "{} (SD {})".format(*shown)


def estimate_text(estimate: float, interval: Sequence[float], form: str = "{} ({} to {})") -> str:
    """Fills `form` with an estimate and its interval, to the decimals that show two digits of the width.

    Decimals are added until each number shows two digits. A number far smaller than the width is formatted alone.
    """
    values, width = (estimate, *interval), interval[1] - interval[0]
    if not (math.isfinite(estimate) and 0 < width < math.inf):
        return form.format(*(f"{each:.3g}" for each in values))
    largest = _exponent(max(map(abs, values)))
    shared = 0 if largest in _PLAIN_EXPONENTS else largest
    warranted = max(1 - _exponent(width) + shared, 0)
    needed = [1 - _exponent(each) + shared if each else 0 for each in values]
    if interval[0] < 0 < interval[1] and needed[0] > warranted + _MAX_EXTRA_DECIMALS:
        needed[0] = 0  # the estimate is 0 but for rounding noise
    decimals = max([warranted, *(each for each in needed if each <= warranted + _MAX_EXTRA_DECIMALS)])
    suffix = f"e{shared}" if shared else ""
    texts = [
        f"{Decimal(each).scaleb(-shared):z.{decimals}f}{suffix}" if own <= decimals else number_text(each, 2)
        for each, own in zip(values, needed, strict=True)
    ]
    return form.format(*texts)


def _exponent(value: float) -> int:
    """The decimal exponent of a value rounded to two significant digits."""
    return int(f"{value:.1e}".partition("e")[2])


def percent_text(share: float) -> str:
    """Formats a probability, never rounding it to 0% or 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"
