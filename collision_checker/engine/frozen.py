"""Objects that refuse a change, since what was built from them would not follow it."""

from typing import TYPE_CHECKING, Any, NoReturn

from ..core.geometry import Array


class Frozen:
    """No public attribute can be set or deleted, whether it exists or is misspelt."""

    if not TYPE_CHECKING:  # or mypy would accept any assignment

        def __setattr__(self, name: str, value: Any) -> None:
            if name[:1] != "_":
                _refuse(self, name)
            object.__setattr__(self, name, value)

        def __delattr__(self, name: str) -> None:
            _refuse(self, name)


def _refuse(owner: object, name: str) -> NoReturn:
    raise AttributeError(f"cannot change {name!r}: a {type(owner).__name__} is immutable, so make a new one")


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
