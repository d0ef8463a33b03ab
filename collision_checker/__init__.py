"""Will the robot hit anything, where first, and how close does it come?"""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

# colcon installs the generated msg/ and srv/ elsewhere than a checkout's sources.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "2.0.0"

if TYPE_CHECKING:
    from . import jit as jit
    from . import plot as plot
    from . import three_d as three_d
    from .boundaries import outside
    from .checker import Checker
    from .conflicts import Conflicts, find_conflicts
    from .guard import Guard, GuardResult
    from .io.scenes import load_scene
    from .movers import Mover, drifting, moving
    from .nearest import Nearest
    from .overlaps import SweepAndPrune, overlapping_pairs
    from .pairs import Distance, distance, minkowski_difference, time_of_impact
    from .rays import RayHits
    from .results import PathResult, PathResults, Reason, Status
    from .scene import Scene
    from .shapes import Shape, box, capsule, circle, polygon, polyline
    from .stretches import BlockedStretches
    from .warming import warm_up

__all__ = [
    "BlockedStretches",
    "Checker",
    "Conflicts",
    "Distance",
    "Guard",
    "GuardResult",
    "Mover",
    "Nearest",
    "PathResult",
    "PathResults",
    "RayHits",
    "Reason",
    "Scene",
    "Shape",
    "Status",
    "SweepAndPrune",
    "box",
    "capsule",
    "circle",
    "distance",
    "drifting",
    "find_conflicts",
    "load_scene",
    "minkowski_difference",
    "moving",
    "outside",
    "overlapping_pairs",
    "polygon",
    "polyline",
    "time_of_impact",
    "warm_up",
]

# Names load on first use, so that importing our messages does not import numba.
_NAMES_BY_MODULE = {
    "boundaries": ("outside",),
    "checker": ("Checker",),
    "conflicts": ("Conflicts", "find_conflicts"),
    "guard": ("Guard", "GuardResult"),
    "io.scenes": ("load_scene",),
    "movers": ("Mover", "drifting", "moving"),
    "nearest": ("Nearest",),
    "overlaps": ("SweepAndPrune", "overlapping_pairs"),
    "pairs": ("Distance", "distance", "minkowski_difference", "time_of_impact"),
    "rays": ("RayHits",),
    "results": ("PathResult", "PathResults", "Reason", "Status"),
    "scene": ("Scene",),
    "shapes": ("Shape", "box", "capsule", "circle", "polygon", "polyline"),
    "stretches": ("BlockedStretches",),
    "warming": ("warm_up",),
}


def __getattr__(name: str) -> Any:
    if name in ("jit", "plot", "three_d"):
        return importlib.import_module(f".{name}", __name__)
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
