import numpy as np
import pytest

from schemas.wire.faults import InvalidRequestError
from service.tables.objects import table_of_columns, table_of_rows
from service.tables.options import Limits, ReadOptions

READING = ReadOptions(Limits(columns=10))


@pytest.mark.parametrize(
    ("cell", "beside", "is_count", "expected"),
    [
        ("1.234", "x", False, 1.234),
        ("1.234", "0,5", False, "could be 1.234 or 1234"),
        ("1.000", "0,5", True, 1000),
        ("1.000", "0.5", True, 1),
        ("1.000", "x", True, "could be 1 or 1000"),
        ("1,234", "0.5", True, 1234),
        ("1,428", "x", True, 1428),
        ("1,000", "x", True, "could be 1 or 1000"),
        ("(0.35)", "x", False, "could be '0.35' or, as in accounts, '-0.35'"),
        ("0.35-", "x", False, "'-0.35'"),
        ("1,234", "0,5", False, 1.234),
        ("1,234", "x", False, "could be"),
        ("1.234,5", "x", False, 1234.5),
        ("1'234.5", "x", False, 1234.5),
        ("1\u202f200", "x", True, 1200),
        ("−２.5e1 ", "x", False, -25),
        ("+.5", "x", False, 0.5),
        ("1e999", "x", False, np.inf),
        ("inf", "x", False, "not a number"),
        ("1 2", "x", False, "not a number"),
        ("5%", "x", False, "not a number"),
        ("NaN", "x", False, None),
        (" n/a", "x", False, None),
    ],
)
def test_a_cell_is_read_by_the_mark_that_any_column_shows(table, cell, beside, is_count, expected):
    values, wrong = table(f"t\tshare\n{cell}\t{beside}\n").whole().numbers(0, is_count=is_count)
    if isinstance(expected, str):
        assert np.isnan(values[0]) and expected in wrong[0]
    else:
        assert (wrong, None if np.isnan(values[0]) else values[0]) == ({}, expected)


def test_a_list_in_a_note_does_not_outvote_the_numbers(table, numbers):
    assert numbers(table('t,note\n0.5,"1,2"\n1.234,\n').whole(), 0) == [[0.5, 1.234]]


def test_a_mark_far_below_the_top_still_counts(table):
    assert table("t\tn1\n" + "12\t12\n" * 599 + "12\t1,5\n").notation.mark == ","


def test_the_first_bad_cell_of_each_column_is_reported(table):
    _, faults = table("Title\nt,n1\n1,2\n\n3,many\nfew,more\n").whole().readable_matrix([0, 1])
    assert [(row, detail.split()[0]) for row, detail in (faults[0], faults[1])] == [(2, "'few'"), (1, "'many'")]


def test_a_ragged_row_stops_a_caller_that_needs_every_row(table):
    with pytest.raises(InvalidRequestError, match="Line 3: This row has 3 cells"):
        table("t,n1\n1,2\n3,4,5\n").whole().readable_matrix([0])


def test_levels_come_in_order_of_first_appearance(table):
    names, codes = table("g,t\nlow,1\nNA,1\nhigh ,1\n,1\nhigh,1\nlow,1\nx,1,1\n").whole().levels(0)
    assert (names, codes.tolist()) == (["low", "high"], [0, -1, 1, -1, 1, 0, -1])


def test_which_columns_hold_numbers(table):
    whole = table("t;a;b;c\n1;1.234;x;\n1;2;y;NA\n1;<1;3;\n").whole()
    assert [whole.holds_numbers(position) for position in (1, 2, 3)] == [True, False, False]


def test_json_by_rows_and_by_columns_is_one_table():
    columns = {"y": [1.5, None, 3], "id": [7, 7.0, "x"], "on": [True, False, None]}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for whole in (table_of_columns(columns, READING).whole(), table_of_rows(rows, READING).whole()):
        assert np.array_equal(whole.numbers(0).values, [1.5, np.nan, 3], equal_nan=True)
        assert [whole.levels(position).names for position in (1, 2)] == [["7", "x"], ["true", "false"]]
        assert whole.numbers(1).wrong == {2: "Give a number, without quotes."}


def test_json_columns_must_be_equally_long():
    with pytest.raises(InvalidRequestError, match="'b' has 1 values"):
        table_of_columns({"a": [1, 2], "b": [1]}, READING)


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1.253", "2.5"], "comma", ["Write it as 1,253 or as 1253", 2.5]),
        (["1.253", "2,5"], "comma", ["could be 1.253 or 1253", 2.5]),
        (["1,253", "2,5"], "point", ["Write it as 1.253 or as 1253", 2.5]),
        (["1.253", "870", "2.100,5"], "comma", [1253, 870, 2100.5]),
        (["52,000", "0"], "point", [52000, 0]),
        (["2,105", "3"], None, [2.105, 3]),
        (["2.105", "3"], None, ["could be 2.105 or 2105", 3]),
    ],
)
def test_a_column_of_a_semicolon_file_is_read_one_way(table, cells, decimal, expected):
    values, wrong = table("t;n1\n" + "".join(f"{cell};9\n" for cell in cells), decimal=decimal).whole().numbers(0)
    for row, each in enumerate(expected):
        assert each in wrong[row] if isinstance(each, str) else values[row] == each


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12%", "-3.5 %", "0", "<NA>"], [12, -3.5, 0, None]),
        (["12,5%", "1,125%"], [12.5, 1.125]),
        (["$1,200", "($5)", "-$4", "$-2", "7"], [1200, -5, -4, -2, 7]),
        (["3,50 €", "1.200 €"], [3.5, 1200]),
        (["12%", "0.5"], [12, "not in the unit of '12%'"]),
        (["$5", "€5", "5 kg"], [5, "not in the unit of '$5'", "not a number"]),
    ],
)
def test_percentages_and_money_are_numbers_in_one_unit(table, cells, expected):
    file = table("t\tn1\n" + "".join(f"{cell}\t9\n" for cell in cells))
    values, wrong = file.whole().numbers(0, amounts=True)
    assert list(wrong) == [row for row, each in enumerate(expected) if isinstance(each, str)]
    for row, each in enumerate(expected):
        if isinstance(each, str):
            assert each in wrong[row]
        else:
            assert np.isnan(values[row]) if each is None else values[row] == each
