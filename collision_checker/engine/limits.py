"""How much the library takes. Past a limit it refuses at once, rather than run out of memory or time."""

from ..core.path.inspection import MAX_POSES as MAX_PATH_POSES
from ..core.tolerances import MAX_COORDINATE

__all__ = ["MAX_COORDINATE", "MAX_PATH_POSES"]

MAX_OBSTACLES = 5_000_000
MAX_VERTICES = 50_000_000
"""Of the obstacles in one layer."""

MAX_BATCH_POSES = 50_000_000
MAX_BATCH_PATHS = 10_000_000
MAX_GRID_CELLS = 400_000_000
MAX_GRID_EDGES = 10_000_000
"""Of a grid's outline, or its blocked cells where those are taken as centres."""

MAX_PAIRS = 100_000_000
MAX_THREADS = 256

DEFAULT_BUDGET = 4_000_000_000
"""Units of work for one call. A unit is a few nanoseconds."""


def budget_for(items: int) -> int:
    """For calls that take no budget: enough for any ordinary job of this size, and still an end."""
    return DEFAULT_BUDGET * (1 + items // 10_000)


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are more than the limit of {limit:,}")
