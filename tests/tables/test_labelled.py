"""SPSS and Stata files: value labels, declared missing values and limits."""

import datetime
import gzip
import struct

import numpy as np
import polars as pl
import pyreadstat
import pytest

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format, format_of
from service.frames.column import Column
from service.tables import labelled
from service.tables.options import Limits

ANY_KIND = pytest.mark.parametrize("suffix", [".sav", ".zsav", ".dta"])
RATING = {1: "never", 2: "seldom", 3: "often", 4: "always"}


@pytest.fixture
def saved(tmp_path):
    def saved(columns, suffix=".sav", labels=None, **options):
        path = tmp_path / f"data{suffix}"
        write = pyreadstat.write_dta if suffix == ".dta" else pyreadstat.write_sav
        options |= {"compress": True} if suffix == ".zsav" else {}
        write(pl.DataFrame(columns), path, variable_value_labels=labels, **options)
        return path.read_bytes(), format_of(path.name)[0]

    return saved


def column(block, position=0, **options):
    return Column(block.names[position], block, position, lambda row: (), **options)


def words(levels):
    return [None if code < 0 else levels.names[code] for code in levels.codes]


@ANY_KIND
def test_cells_keep_their_values_and_are_answered_in_csv(saved, table, written, suffix):
    columns = {"t": [2.5, None], "n1": [20.0, 31.0], "site": ["Zürich", ""], "day": [datetime.date(2026, 3, 1), None]}
    data, kind = saved(columns, suffix)
    read = table(gzip.compress(data), kind, is_gzipped=True)
    assert written(read, kind.answered_as).decode() == "t,n1,site,day\n2.5,20,Zürich,2026-03-01\n,31,,\n"


@ANY_KIND
def test_a_fully_labelled_column_is_a_factor_in_its_own_order_or_its_codes(saved, table, written, suffix):
    file = saved({"often": [3, 1, None, 4]}, suffix, {"often": dict(reversed(RATING.items()))})
    block = table(*file).whole()
    assert block.categories == {0: ["never", "seldom", "often", "always"]}
    assert column(block).is_factor() and block.holds_numbers(0)
    assert words(column(block).levels(is_stated=False, is_group=False)) == ["often", "never", None, "always"]
    np.testing.assert_array_equal(column(block).amounts("An outcome"), [3, 1, np.nan, 4])
    for missing in ("4", "always"):
        np.testing.assert_array_equal(column(block, missing=[missing]).amounts("An outcome"), [3, 1, np.nan, np.nan])
    assert written(table(*file), Format.CSV).split() == [b"often", b"often", b"never", b"always"]
    assert b'"never"' in written(table(*file), Format.JSON)


@ANY_KIND
def test_a_scale_with_labelled_ends_stays_numbers(saved, table, numbers, suffix):
    block = table(*saved({"pain": [0, 3, 10]}, suffix, {"pain": {0: "none", 10: "worst"}})).whole()
    assert not block.categories
    assert numbers(block, 0) == [[0, 3, 10]]
    assert words(block.levels(0)) == ["0", "3", "10"]


def test_declared_missing_values_and_ranges_are_neither_data_nor_levels(saved, table):
    columns = {"score": [5.1, -99, 950, 899], "arm": [2.0, 9, 1, 2], "sex": ["m", "x", "f", "m"]}
    labels = {"score": {-99: "refused"}, "arm": {1: "old", 2: "new", 9: "lost"}, "sex": {"m": "man", "f": "woman"}}
    missing = {"score": [-99, {"lo": 900, "hi": 999}], "arm": [9], "sex": ["x"]}
    block = table(*saved(columns, labels=labels, missing_ranges=missing)).whole()
    np.testing.assert_array_equal(block.numbers(0).values, [5.1, np.nan, np.nan, 899])
    assert block.categories == {1: ["old", "new"], 2: ["woman", "man"]}
    assert words(block.levels(1)) == ["new", None, "old", "new"]
    assert words(block.levels(2)) == ["man", None, "woman", "man"]


def test_statas_lettered_missing_values_are_missing(saved, table):
    columns = {"arm": pl.Series([2, "a", 1], dtype=pl.Object)}
    file = saved(columns, ".dta", {"arm": {1: "old", 2: "new", "a": "lost"}}, missing_user_values={"arm": ["a"]})
    block = table(*file).whole()
    assert block.categories == {0: ["old", "new"]}
    assert words(block.levels(0)) == ["new", None, "old"]


def test_codes_that_share_a_label_stay_apart(saved, table):
    block = table(*saved({"x": [1, 2, 3]}, labels={"x": {1: "low", 2: "other", 3: "other"}})).whole()
    assert words(block.levels(0)) == ["low", "other (2)", "other (3)"]


def without_row_count(data):
    """A .sav file's header has the number of rows at byte 80, or -1 if its writer did not know it."""
    return data[:80] + struct.pack("<i", -1) + data[84:]


@pytest.mark.parametrize("rows", [6, 7])
@pytest.mark.parametrize(
    ("suffix", "change"), [(".sav", bytes), (".zsav", bytes), (".dta", bytes), (".sav", without_row_count)]
)
def test_a_file_read_in_parts_is_the_same(saved, table, monkeypatch, suffix, change, rows):
    monkeypatch.setattr(labelled, "BLOCK_CELLS", 6)
    columns = {"x": [None, None, None, 1.5, 2, 3, 4][:rows], "y": list("abcdefg")[:rows]}
    data, kind = saved(columns, suffix)
    assert [each.to_list() for each in table(change(data), kind).whole().cells] == list(columns.values())


@pytest.mark.parametrize(
    ("suffix", "columns", "limits"),
    [
        (".sav", {"x": range(50)}, Limits(9, rows=49)),
        (".dta", {"x": range(50), "y": range(50)}, Limits(9, cells=99)),
        (".sav", {"x": [1], "y": [1]}, Limits(1)),
        (".zsav", {"x": ["a" * 200] * 1000}, Limits(9, size=100_000)),
        (".dta", {"x": ["a" * 5000] * 100}, Limits(9, size=100_000)),  # a long string, which is stored once
    ],
)
def test_limits_are_checked_before_any_cell_is_read(saved, table, monkeypatch, suffix, columns, limits):
    data, kind = saved(columns, suffix)
    assert len(data) < 100_000
    monkeypatch.setattr(labelled, "frame_of", lambda _: pytest.fail("cells were read"))
    with pytest.raises((TooLargeError, InvalidRequestError), match="at most"):
        table(data, kind, limits=limits)


def test_labels_count_towards_the_size(saved, table):
    file = saved({"x": [1] * 2000}, labels={"x": {1: "a" * 100}})
    with pytest.raises(TooLargeError):
        table(*file, limits=Limits(9, size=100_000))


@ANY_KIND
def test_a_file_that_is_cut_short_or_of_another_format_is_refused(saved, table, suffix):
    data, kind = saved({"x": np.arange(500) / 7}, suffix)
    for damaged in (data[: len(data) // 2], data[:100], b"t,n1\n2,20\n", b""):
        with pytest.raises(UnreadableError, match="damaged"):
            table(damaged, kind)
