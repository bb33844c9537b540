"""Answers, whose fields are keys and attributes alike."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any, Literal

_TABLES = {
    "comparisons": ("numerator", "denominator", "bayes_factor_text", "favors", "strength"),
    "inclusion": ("term", "matched_bayes_factor_text", "bayes_factor_text", "posterior_probability"),
    "posteriors": ("name", "probability", "median", "interval"),
    "effects": ("term", "level", "median", "interval", "ratio", "probability_positive"),
    "moderators": ("term", "level", "median", "interval", "ratio", "probability_positive"),
    "contrasts": ("name", "median", "interval", "ratio", "probability_positive"),
    "arms": ("name", "probability_best"),
    "hypotheses": ("name", "description", "prior_probability", "posterior_probability"),
}
_MOST_ROWS = 20


class Record(dict[str, Any]):
    """A JSON object. For a field that is named like a dict's method, such as `values`, use brackets."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"There is no field {name!r}. There are: {', '.join(self)}.") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Answer(Record):
    """An analysis's answer, as in the service's reference."""

    def __init__(self, fields: Mapping[str, Any], ask_again: Callable[[Mapping[str, str]], bytes]) -> None:
        super().__init__(fields)
        self._ask_again = ask_again

    def __reduce__(self) -> tuple[Any, ...]:
        """A stored answer holds neither the key nor the data that were sent."""
        return Record, (dict(self),)

    def report(self) -> str:
        """A paragraph for a paper."""
        return self._ask_again({"format": "report"}).decode()

    def chart(
        self,
        format: Literal["svg", "png", "vega-lite"] = "svg",
        *,
        width: int | None = None,
        chart: Literal["forest", "funnel"] | None = None,
    ) -> bytes:
        """`chart` picks the plot of a meta-analysis's posterior."""
        options = {"format": format, "width": width, "chart": chart}
        return self._ask_again({name: str(value) for name, value in options.items() if value})

    def __repr__(self) -> str:
        estimates = [each for name in ("effects", "contrasts", "moderators") for each in self.get(name) or ()]
        rows = [*map(_term_line, self.get("inclusion") or ())]
        rows += [_ratio_line(each) for each in estimates if each.get("ratio")]
        more = [f"... and {len(rows) - _MOST_ROWS} more"] if len(rows) > _MOST_ROWS else []
        return "\n".join([*self._lines(), *rows[:_MOST_ROWS], *more])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        summary, *rest = map(escape, self._lines())
        tables = (_table(name, self[name], columns) for name, columns in _TABLES.items() if self.get(name))
        return f"<p><strong>{summary}</strong></p>{''.join(f'<p>{each}</p>' for each in rest)}{''.join(tables)}"

    def _lines(self) -> list[str]:
        lines = [self["summary"]]
        if "read_as" in self:
            lines.append(f"Read as: {self['read_as']}")
        if self.get("confirmed"):
            lines.append(f"Confirmed: {', '.join(self['confirmed'])}")
        return lines


def _term_line(row: Record) -> str:
    inclusion = f"inclusion Bayes factor {row['bayes_factor_text']}"
    matched = row.get("matched_bayes_factor_text")
    return f"{row['term']}: matched Bayes factor {matched}, {inclusion}" if matched else f"{row['term']}: {inclusion}"


def _ratio_line(row: Record) -> str:
    return f"{row['term']}, {row.get('name') or row.get('level') or 'slope'}: ratio {_text(row['ratio'])}"


def _table(name: str, rows: list[Record], wanted: tuple[str, ...]) -> str:
    columns = [column for column in wanted if any(column in row for row in rows)]
    titles = (f"inclusion_{each}" if (name, each) == ("inclusion", "bayes_factor_text") else each for each in columns)
    head = "".join(f"<th>{title.removesuffix('_text').replace('_', ' ')}</th>" for title in titles)
    cells = ("".join(f"<td>{escape(_text(row.get(column)))}</td>" for column in columns) for row in rows[:_MOST_ROWS])
    caption = name if len(rows) <= _MOST_ROWS else f"{name}: the first {_MOST_ROWS} of {len(rows)}"
    body = "".join(f"<tr>{each}</tr>" for each in cells)
    # These classes keep a notebook from typesetting dollar signs in a user's names.
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption><tr>{head}</tr>{body}</table>'


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{_text(value['median'])} ({_text(value['interval'])})"
    if isinstance(value, list):
        return " to ".join(map(_text, value))
    if isinstance(value, float):
        return next(text for digits in range(4, 18) if (text := f"{value:.{digits}g}") != "1" or value == 1)
    return "" if value is None else str(value)
