"""Table file formats, with their media types and file extensions."""

from enum import Enum
from pathlib import PurePath

NOT_A_ROW = "Give each row as an object, with its columns in braces."


class Format(Enum):
    """The value is the media type."""

    CSV = "text/csv"
    TSV = "text/tab-separated-values"
    XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    PARQUET = "application/vnd.apache.parquet"
    ARROW = "application/vnd.apache.arrow.stream"
    SPSS = "application/x-spss-sav"
    STATA = "application/x-stata-dta"
    JSON = "application/json"

    @property
    def is_delimited(self) -> bool:
        return self in (Format.CSV, Format.TSV)

    @property
    def has_labels(self) -> bool:
        """Whether its columns may have value labels and declared missing values."""
        return self in (Format.SPSS, Format.STATA)

    @property
    def answered_as(self) -> "Format":
        """The format of a batch's answer by default: its own, or CSV for one that is read and never written."""
        return Format.CSV if self.has_labels else self


TABLE_MEDIA_TYPES = tuple(each.value for each in Format if each is not Format.JSON)

SUFFIXES = {
    ".csv": Format.CSV,
    ".tsv": Format.TSV,
    ".tab": Format.TSV,
    ".xlsx": Format.XLSX,
    ".parquet": Format.PARQUET,
    ".arrows": Format.ARROW,
    ".arrow": Format.ARROW,
    ".sav": Format.SPSS,
    ".zsav": Format.SPSS,
    ".dta": Format.STATA,
    ".json": Format.JSON,
}


def format_of(file_name: str) -> tuple[Format | None, bool]:
    """The format that a file name implies, if any, and whether the file is gzipped."""
    name = file_name.lower()
    return SUFFIXES.get(PurePath(name.removesuffix(".gz")).suffix), name.endswith(".gz")
