"""How feature apps plug into the dashboard without it importing them."""

from collections.abc import Iterator
from functools import cache
from typing import Generic, TypeVar

from django.utils.module_loading import autodiscover_modules

T = TypeVar("T")

discover = cache(autodiscover_modules)


class Registry(Generic[T]):
    """A list that apps add to from their `module`, which is imported on first iteration."""

    def __init__(self, module: str) -> None:
        self.module = module
        self._items: list[T] = []

    def add(self, *items: T) -> None:
        self._items += items

    def __iter__(self) -> Iterator[T]:
        discover(self.module)
        return iter(self._items)
