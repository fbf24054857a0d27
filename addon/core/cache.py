"""Values that are slow to work out, kept by a key until they are the least recently used."""

from collections.abc import Callable, Hashable
from math import inf
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Unlike `functools.lru_cache`, it keeps only the key, and not the arguments, which may be Blender's data."""

    def __init__(self, size: int, weigh: Callable[[Value], float] = lambda _: 0, budget: float = inf) -> None:
        """It holds `size` values at most. All but the last two go, too, while their weights pass the `budget`."""
        self._size = size
        self._weigh = weigh
        self._budget = budget
        self._values: dict[Hashable, Value] = {}  # the oldest first
        self._weight = 0.0

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if (value := self.find(key)) is None:
            self.put(key, value := work_out())
        return value

    def find(self, key: Hashable) -> Value | None:
        if key in self._values:
            self._values[key] = self._values.pop(key)
        return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> None:
        if key in self._values:
            self._drop(key)
        self._values[key] = value
        self._weight += self._weigh(value)
        while len(self._values) > self._size or (len(self._values) > 2 and self._weight > self._budget):
            self._drop(next(iter(self._values)))

    def clear(self) -> None:
        self._values.clear()
        self._weight = 0.0

    def _drop(self, key: Hashable) -> None:
        self._weight -= self._weigh(self._values.pop(key))
