"""Each shortcut for tidy tables gives what the long way gives."""

import io
from random import Random

import numpy as np
import polars as pl

from schemas.wire.formats import Format
from service.tables import dialect, numbers
from service.tables.columns import Levels, Phrases, frame_of
from service.tables.header import best_header
from service.tables.options import Limits, Reading
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


def test_the_search_for_a_header_stops_early_only_when_it_has_the_best():
    random, reading = Random(1), Reading(Limits(100, None, None, None, ""), ["t", "n1", "n2", 'a"b'], "")
    cells = ["t", "N_1", '"n\n2"', "n 2", '"a""b"', "1.5", "x", ""]
    for _ in range(300):
        rows = (random.choice(",;\t").join(random.choices(cells, k=3)) + "\n" for _ in range(3))
        lines = dialect.LINE.findall("".join(rows))
        candidates = list(dialect._candidates(lines, ",;\t|"))
        assert best_header(candidates, reading, lines) == best_header(candidates, reading)


def test_a_plain_point_is_the_only_mark_shown(monkeypatch):
    random = Random(1)
    cells = ["1.234", "0.123", "-1.5", "1.234.567", "1,5", "12", "1.2345", "1．234．567", "v1.5", None]
    columns = [pl.Series(random.choices(cells, k=3), dtype=pl.String) for _ in range(150)]
    plain = [column for column in columns if numbers._plainly_shows_point("\0".join(column.drop_nulls()))]
    monkeypatch.setattr(numbers, "_plainly_shows_point", lambda cells: False)
    assert len(plain) > 10
    assert all(numbers._marks_shown([column]) == {"."} for column in plain)


def test_whole_numbers_are_read_as_any_others_are(monkeypatch):
    random = Random(1)
    cells = [
        "12",
        "0",
        "007",
        "+5",
        "-3",
        "-0",
        " 4",
        "1.000",
        "1,000",
        "2.5",
        "1e3",
        "1_000",
        "4294967296",
        "NA",
        None,
    ]
    columns = [pl.Series(random.choices(cells, k=2), dtype=pl.String) for _ in range(200)]
    notations = [numbers.Notation(), numbers.Notation(","), numbers.Notation.stated("comma")]

    def read():
        return [notation.read(column, is_count=True) for notation in notations for column in columns]

    assert sum(numbers._whole_numbers(column) is not None for column in columns) > 10
    short = read()
    monkeypatch.setattr(numbers, "_whole_numbers", lambda text: None)
    np.testing.assert_equal(short, read())


def test_a_mark_far_below_the_top_still_counts():
    assert numbers._marks_shown([pl.Series(["12"] * 600), pl.Series(["12"] * 599 + ["1,5"])]) == {","}


def test_a_formula_is_disarmed_among_numbers_and_in_added_columns():
    rows, sink = np.arange(2), io.BytesIO()
    block = Block(["=t"], frame_of([pl.Series(["-1", "-1+A1"])]), rows)
    added = {"a": Levels(["H0", "=H1"], rows), "b": Phrases(2, [(rows, [" ", "@", rows * 1.0])])}
    with open_writer(sink, Format.CSV, Dialect(Format.CSV)) as write:
        write(block.with_columns(added))
    assert sink.getvalue() == b"'=t,a,b\n-1,H0,' @0\n'-1+A1,'=H1,' @1\n"
