"""What the user has set, and whether any of it is misspelt."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .faults import log
from .settings import Parameter


class Parameters:
    """`given` may hold other nodes' keys too. `publish` is told of each parameter that is declared."""

    def __init__(self, given: Mapping[str, Any], publish: Callable[[Parameter], object] = repr) -> None:
        self.given, self._publish = given, publish
        self.declared = {"use_sim_time", "autostart"}
        self.adapt: Callable[[Parameter], Parameter] = lambda parameter: parameter  # to the kind of node

    def declare(self, parameter: Parameter) -> Any:
        if not (parameter := self.adapt(parameter)).meaning:
            return parameter.default
        self.declared.add(parameter.name)
        self._publish(parameter)
        return self.given.get(parameter.name, parameter.default)

    def refuse_misspelt(self) -> None:
        """Once all are declared. Raises ValueError."""
        if unused := sorted(self.given.keys() - self.declared):
            refuse_near_misses(self.given, self.declared)
            log.warning("these parameters do not apply: %s", ", ".join(unused))


def refuse_near_misses(given: Iterable[str], names: Iterable[str]) -> None:
    given, names = set(given), set(names)
    for key in sorted(given - names):
        # With a type of its own it is another node's source or plugin, however like one of ours.
        if (owner := key.rpartition(".")[0] + ".type") not in given or owner in names:
            for name in sorted(names):
                if _is_near(key, name):
                    raise ValueError(f"there is no parameter '{key}': did you mean '{name}'?")


def _is_near(key: str, name: str) -> bool:
    """Letters that are missing, added, wrong or swapped: none in the shortest names, two in the longest."""
    written, meant = (text.lower().replace("_", "").replace("-", "") for text in (key, name))
    same = sum(block.size for block in difflib.SequenceMatcher(None, written, meant).get_matching_blocks())
    allowed = (len(meant) > 4) + (len(meant.rpartition(".")[2]) >= 16)
    return key.count(".") == name.count(".") and max(len(written), len(meant)) - same <= allowed
