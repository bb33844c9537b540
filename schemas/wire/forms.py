"""Input forms: the alternative sets of fields in which a data type can be given."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from schemas.wire.faults import Fault
from schemas.wire.fields import Json
from schemas.wire.record import by_class, declarations, triggered_faults

Statistic = TypeVar("Statistic")


class Form(NamedTuple):
    """Required (`needs`) and optional (`takes`) fields. A field that no form lists is allowed in all of them."""

    name: str
    title: str
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    statistic: Callable[[Any], Any]
    """Computes the record's sufficient statistic, which has the same type for all of its forms."""
    faults: Callable[[Any], Iterable[Fault]] = lambda _: ()
    """The checks that must pass before the statistic can be computed."""

    def described(self) -> Json:
        return {"name": self.name, "title": self.title, "required": self.needs, "optional": self.takes}


def listed(names: Iterable[str], last: str = "and") -> str:
    *others, final = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {last} {final}" if others else final


class InputForms(Generic[Statistic]):
    """A mixin for a record with several forms. It finds the form that was used, and computes its statistic."""

    forms: ClassVar[tuple[Form, ...]]

    @cached_property
    def _nearest_form(self) -> tuple[Form, Sequence[Fault]]:
        values = self.__dict__
        return nearest_form(self.forms, tuple(name for name in _form_fields(type(self)) if values[name] is not None))

    @property
    def form(self) -> Form:
        return self._nearest_form[0]

    @cached_property
    def statistic(self) -> Statistic:
        found: Statistic = self.form.statistic(self)
        return found

    def check_form(self) -> Sequence[Fault]:
        form, faults = self._nearest_form
        return faults or triggered_faults(form.faults(self))


@by_class
def _form_fields(kind: Any) -> list[str]:
    return [name for name in declarations(kind) if any(name in form.needs + form.takes for form in kind.forms)]


@lru_cache(maxsize=1024)
def nearest_form(forms: tuple[Form, ...], given: tuple[str, ...]) -> tuple[Form, Sequence[Fault]]:
    """The form with the fewest extra fields and then the fewest missing ones, and a fault for each such field."""
    if not any(name in each.needs for each in forms for name in given):
        ways = "; or ".join(listed(each.needs) for each in forms)
        return forms[0], [Fault((forms[0].needs[0],), f"Give {ways}.", code="required")]
    extra = {form: [name for name in given if name not in form.needs + form.takes] for form in forms}
    absent = {form: [name for name in form.needs if name not in given] for form in forms}
    form = min(forms, key=lambda each: (len(extra[each]), len(absent[each])))
    return form, [Fault((name,), f"{form.title} needs `{name}`: add it.", code="required") for name in absent[form]] + [
        Fault((name,), f"{form.title} takes no `{name}`. Give the data in one form only.") for name in extra[form]
    ]
