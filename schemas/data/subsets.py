"""Fields that accept only some data types, with a clear error for the others."""

from collections.abc import Sequence
from typing import Any

from marshmallow import ValidationError

from schemas.wire.fields import Choice
from schemas.wire.loading import Tagged
from schemas.wire.record import Union


class SomeTypes(Choice):
    """A choice of data types. A valid but unsupported type gets no spelling suggestion: `f_test` is no typo."""

    def __init__(self, *tags: str, lack: str, offered: Sequence[str] = ()) -> None:
        """`lack` says what other types cannot do. `offered` lists the types to suggest, and defaults to `tags`."""
        super().__init__(*tags)
        self.lack, self.offered = lack, offered or tags

    def read(self, value: Any) -> Any:
        if value not in self.options and value not in self.offered:
            from schemas.data import DATA  # here to avoid a circular import

            if any(value == kind.tag for kind in DATA.variants):
                raise ValidationError(f"`{value}` data {self.lack}. These types can: {', '.join(self.offered)}.")
        return super().read(value)


def some_data(union: Union, lack: str, offered: Sequence[str] = ()) -> Tagged:
    field = Tagged(union)
    field.tags = SomeTypes(*field.variants, lack=lack, offered=offered)
    return field
