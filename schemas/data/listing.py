"""A data type's title and heading in the spec, the dashboard and the manual."""

from enum import StrEnum
from typing import Literal, NamedTuple


class Purpose(StrEnum):
    """The headings under which data types are listed, in order."""

    MEANS = "Compare means"
    RELATIONS = "Relate variables"
    COUNTS = "Counts and rates"
    STUDIES = "Combine studies"
    STATISTICS = "A printed result"


class Listing(NamedTuple):
    title: str
    purpose: Purpose
    start: Literal["observations", "summary", "paper"] = "summary"
    """What the user starts from: raw observations, summary statistics, or a published result."""
    is_first: bool = False
    """Whether it is listed first under its heading, as the most common choice. The others follow by title."""

    @property
    def sort_key(self) -> tuple[int, bool, str]:
        return list(Purpose).index(self.purpose), not self.is_first, self.title
