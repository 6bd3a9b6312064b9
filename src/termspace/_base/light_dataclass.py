"""Dataclasses for our own use, which are quick to define and to make."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def light_dataclass(cls: type[T]) -> type[T]:
    """A dataclass that is compared by identity, and that only the type checker holds frozen.

    Each method that a dataclass generates is compiled at every import, and this needs only one.
    """
    return dataclass(eq=False, repr=False)(cls)
