"""Values computed, and modules imported, on first use."""

from collections.abc import Callable, Container, Hashable, Mapping
from importlib import import_module
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Like functools.cached_property, whose lock in Python 3.11 is shared by every instance.

    That lock would make searches wait for each other, and can be left held by a fork.
    Racing threads may each compute the value, and all get the first.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = instance.__dict__.setdefault(self.name, self.compute(instance))
        return value


class LazyModule:
    """A module that is imported when one of its names is first read.

    A plain search imports only what it runs, since each module adds to every command's start.
    Bind one of these in the `else` of an `if TYPE_CHECKING:` that imports the module itself.
    Unlike importlib's LazyLoader before Python 3.12, it is safe in threads.
    """

    __slots__ = ("__dict__", "__module_name")

    def __init__(self, name: str) -> None:
        self.__module_name = name

    def __getattr__(self, name: str) -> Any:
        module = import_module(self.__module_name)
        self.__dict__ = vars(module)  # so that later reads do not come here
        return getattr(module, name)


def lazy_names(
    package: dict[str, Any], homes: Mapping[str, Container[str]]
) -> Callable[[str], object]:
    """The `__getattr__` for a package's globals. `homes` gives the names in each of its modules."""

    def find(name: str) -> object:
        for home, names in homes.items():
            if name in names:
                package[name] = getattr(import_module(f"{package['__name__']}.{home}"), name)
                return package[name]
        raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")

    return find


def remember(cache: dict[Any, T], key: Hashable, make: Callable[[], T], limit: int) -> T:
    """cache[key], made if it is absent; the oldest entries give way. Safe without a lock."""
    value = cache.get(key)
    if value is None:
        value = cache[key] = make()
        for old in list(cache)[:-limit]:
            cache.pop(old, None)
    return value
