"""The lines of the benchmark, and the random input of each."""

import csv
import io
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import xlsxwriter

from benchmarks.breadth.kind import Json, Kind
from service.doubts.review import DOUBTS

POINTS, LOOKS, PLANNED_LOOKS = 50, 20, 29
FEW_ROWS, WORKBOOK_ROWS, MANY_ROWS = 3_000, 50_000, 100_000
_WITH_LOOKS = ("binomial", "poisson", "t_test", "correlation", "two_proportions")
_WITHOUT_A_SCALE: dict[str, Json] = {
    "mixture": {"field": "components/0/sd", "from": 0.02, "to": 1},
    "gamma": {"field": "rate", "from": 0.2, "to": 3},
}


class Line(NamedTuple):
    kind: Kind
    prior: str
    analysis: str
    interface: str
    rows: int = 0

    @property
    def name(self) -> str:
        work = f"{self.rows:,} rows" if self.rows else self.analysis
        return f"{self.kind.name}, {self.prior}, {work}, {self.interface}"

    @property
    def test(self) -> Json:
        return self.kind.tests[self.prior]

    @property
    def target_ratio(self) -> float | None:
        """How many times as fast as pingouin this batch should be. A small batch is mostly fixed cost, and has none."""
        return self.kind.targets.get(self.prior) if self.rows >= MANY_ROWS else None

    @property
    def endpoint(self) -> str:
        return "design" if self.analysis.startswith(("sample size", "design")) else self.analysis

    def request(self, random: Random) -> Json:
        subject = self._subject(random)
        # Random data raise a doubt now and then. Confirmed doubts are still checked, so their cost is timed.
        confirmed = {} if "study" in subject else {"confirm": list(DOUBTS)}
        return subject | confirmed | ({"test": self.test} if self.test else {})

    def _subject(self, random: Random) -> Json:
        kind = self.kind
        if self.analysis == "sequential":
            looks = [kind.data(random, 20 if kind.adds_up else 20 * look) for look in range(1, LOOKS + 1)]
            return {"looks": looks, "cumulative": not kind.adds_up}
        if self.analysis == "robustness":
            field = _WITHOUT_A_SCALE.get(self.test.get("prior", {}).get("type"), {})
            return {"data": kind.data(random), "vary": {"points": POINTS} | field}
        if self.analysis in kind.analyses or kind.study is None:
            return {"data": kind.data(random)}
        sizes, truth = kind.study
        factor = random.uniform(0.7, 1.4)
        study = {"study": {"type": kind.type} | {name: type(size)(size * factor) for name, size in sizes.items()}}
        if self.analysis == "predictions":
            return study
        truths = [{"name": "expected", "prior": {"type": "point", "value": truth * random.uniform(0.98, 1.02)}}]
        if self.analysis == "sample size for H0":
            truths = [{"name": "null", "prior": {"type": "point", "value": 0}}]
            goal = {"truth": "null", "favors": "H0", "probability": random.uniform(0.8, 0.9)}
            return study | {"threshold": 6, "truths": truths, "target": goal}
        if self.analysis.endswith("looks"):
            usual = round(next(iter(sizes.values())) * factor / 5)
            step, count = (usual, PLANNED_LOOKS) if self.analysis == "design with looks" else (1, 1000)
            looks = [2 * usual + step * look for look in range(count)]
            return {
                "study": study["study"] | {name: looks[-1] for name in sizes if name != "control_rate"},
                "looks": looks,
                "threshold": 6,
                "truths": truths,
            }
        target = {"target": {"truth": "expected", "favors": "H1", "probability": 0.9}}
        return study | {"threshold": 6, "truths": truths} | (target if self.analysis == "sample size" else {})


def lines_of(kind: Kind) -> Iterator[Line]:
    planning: tuple[str, ...] = ("predictions", "design", "sample size") if kind.study else ()
    if kind.type == "two_proportions":  # two counts have no predictions
        planning = planning[1:]
    if kind.study and kind.type in _WITH_LOOKS:
        planning += ("design with looks", "design with 1,000 looks")
    has_rows = not any(isinstance(value, list | dict) for value in kind.data(Random(0)).values())
    for prior in kind.tests:
        yield from (Line(kind, prior, analysis, "request") for analysis in kind.analyses + planning)
        if has_rows:
            sizes = (FEW_ROWS, MANY_ROWS) if prior in kind.targets else (FEW_ROWS,)
            yield from (Line(kind, prior, "evidence", "batch", rows) for rows in sizes)
    if kind.name == "t_test":
        yield Line(kind, "interval null", "sample size for H0", "request")
        yield from (Line(kind, "default", "evidence", interface, WORKBOOK_ROWS) for interface in ("batch", "workbook"))
    # The command runs the same code, so one prior shows what it adds: starting, and loading the type's libraries.
    if kind.is_ordinary:
        yield Line(kind, "default", "evidence", "command")
    if has_rows:
        yield Line(kind, "default", "evidence", "command", FEW_ROWS)


def _cells(rows: list[Json]) -> list[list[object]]:
    return [["study", *rows[0]], *([f"s{at}", *row.values()] for at, row in enumerate(rows))]


def as_csv(rows: list[Json]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_cells(rows))
    return text.getvalue().encode()


def as_workbook(rows: list[Json]) -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for at, cells in enumerate(_cells(rows)):
            sheet.write_row(at, 0, cells)
    return file.getvalue()
