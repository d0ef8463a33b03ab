"""What a source makes of a message."""

from collections.abc import Callable
from typing import NamedTuple

from ...scene import Scene


class Strictness(NamedTuple):
    """What one request counts as blocked, beyond what the sources' settings do."""

    costmap_threshold: int = 100
    unknown_blocks: bool = False

    def unknown(self, as_set: str) -> str:
        return "blocked" if self.unknown_blocks else as_set


AS_SET = Strictness()

Layer = Callable[[str, Strictness, float], Scene]
"""Its obstacles in the global frame: for a path in this frame, and when it is so many seconds old."""

SCENES_KEPT = 4
"""A layer builds a scene when first asked, and again only if its frame has moved."""
