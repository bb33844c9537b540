"""Infers the design and group sizes of a t test from the fields that were given."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from schemas.wire.cures import choices
from schemas.wire.faults import Fault, ask
from schemas.wire.fields import Choice, Numbers

NO_SECOND_SIZE = Fault(("n2",), "Two groups need `n2`, the size of the second: add it.", code="required")
VARIANCES = choices("variances", {"unequal": "Allow unequal variances", "equal": "Take the variances to be equal"})
_DESIGNS = choices("design", {"two_groups": "Two groups", "paired": "Pairs", "one_sample": "One sample"})
_WELCH = (
    "A Welch t cannot be tested alone. Send each group's mean, sd and size, or the raw data, with `variances` "
    "of `unequal`; or send the difference as an `estimate`, with this `t` and `df`."
)


def design_choice() -> Choice:
    return Choice("one_sample", "paired", "two_groups", aliases={"within": "paired", "between": "two_groups"})


class Sizes(NamedTuple):
    n1: Numbers
    n2: Numbers | None = None

    @property
    def total(self) -> Numbers:
        return self.n1 if self.n2 is None else self.n1 + self.n2

    @property
    def df(self) -> Numbers:
        return self.total - (1.0 if self.n2 is None else 2.0)

    @property
    def effective_n(self) -> Numbers:
        """The N for which t = d·√N."""
        return self.n1 * 1.0 if self.n2 is None else self.n1 * 1.0 * self.n2 / (self.n1 + self.n2)

    def too_few(self, field: str = "n1") -> Fault:
        detail = "A t test needs a degree of freedom: at least 2 observations in one group, or 3 in two."
        return Fault((field,), detail, self.df < 1)


class StatedSizes(NamedTuple):
    """The design and sizes as the user gave them. In a batch, all the rows of one group share a design."""

    design: str | None
    n1: Numbers | None
    n2: Numbers | None
    n: Numbers | None
    df: Numbers | None

    @property
    def implied_design(self) -> str | None:
        if self.design is not None:
            return self.design
        if self.n2 is not None:
            return "two_groups"
        if self.n is not None and self.df is not None:
            for groups, design in enumerate(("one_sample", "two_groups"), 1):
                if np.all(self.n - self.df == groups):
                    return design
        return None if self.n1 is None else "one_sample"

    @property
    def sizes(self) -> Sizes:
        if self.n2 is not None:
            return Sizes(self.n1, self.n2)
        groups = 2 if self.implied_design == "two_groups" else 1
        if groups == 1 and self.n1 is not None:
            return Sizes(self.n1)
        total: Numbers = self.n if self.df is None or self.n is not None else self.df + groups
        if groups == 1:
            return Sizes(total)
        first = (total + 1) // 2 if self.n1 is None else self.n1
        return Sizes(first, total - first)

    def ambiguity_faults(self) -> Iterator[Fault]:
        """Faults for sizes that are missing or ambiguous."""
        design, has_total = self.implied_design, self.n is not None or self.df is not None
        if self.df is not None:
            yield Fault(("df",), f"A fractional `df` is Welch's. {_WELCH}", self.df % 1 != 0)
        if self.n2 is not None and design != "two_groups":
            detail = "A paired or one-sample test has one group. Give its size, or the pairs, as `n1`, and no `n2`."
            yield Fault(("n2",), detail)
        elif self.n1 is None and self.n2 is not None:
            yield Fault(("n1",), "`n2` needs `n1`, the size of the first group: add it. `n` is all subjects together.")
        elif self.n1 is None and not has_total:
            detail = "Add the sizes: `n1`, with `n2` for a second group; or `design`, with `n` or `df`."
            yield Fault(("n1",), detail, code="required")
        elif design is None and self.n is not None and self.df is not None:
            detail = "`n` less `df` is 1 for one group and 2 for two. Check both: `n` is all subjects together."
            yield Fault(("df",), f"{detail} {_WELCH}", self.df % 1 == 0)
        elif design is None:
            question = "This could be one group or two, and the evidence differs."
            yield ask(("design",), question, "Add `design`: `one_sample`, `paired` or `two_groups`.", *_DESIGNS)
        elif design == "two_groups" and self.n2 is None and not has_total:
            yield NO_SECOND_SIZE

    def disagreements(self) -> Iterator[Fault]:
        sizes = self.sizes
        field = "n1" if self.n1 is not None else "n" if self.n is not None else "df"
        yield sizes.too_few(field)
        if sizes.n2 is not None and self.n2 is None and self.n1 is not None:
            yield Fault(("n1",), "This leaves nobody for the second group. Give `n2`.", sizes.n2 < 1)
        cure = "For two groups, add `n2`." if sizes.n2 is None and self.design is None else "Check the sizes."
        if self.n is not None:
            yield Fault(
                ("n",), f"`n` is all subjects, and the groups have another total. {cure}", self.n != sizes.total
            )
        if self.df is not None:
            detail = (
                f"One group has a `df` of its size less 1. {cure}"
                if sizes.n2 is None
                else f"Two groups have a `df` of their total less 2. {cure} A smaller one may be Welch's. {_WELCH}"
            )
            yield Fault(("df",), detail, self.df != sizes.df)
