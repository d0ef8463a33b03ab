"""A footprint in a scene: the questions that planners ask."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .core.codes import MALFORMED_PATH
from .core.geometry import Array
from .core.path.checks import path_is_free
from .core.path.runs import LONGEST_PART
from .core.pose.collisions import pose_is_free
from .core.runtime.decorators import unchecked
from .core.tolerances import finest_tolerance
from .engine.batches import NOT_GIVEN, Batch, is_plain, many_paths, one_path
from .engine.frozen import Frozen
from .engine.handle import Handle
from .engine.headings import drive, relocate
from .engine.limits import DEFAULT_BUDGET, MAX_THREADS
from .engine.path_checks import Options, PathCheck, check_short_path, check_short_paths, options_of
from .engine.pose_checks import as_pose, collisions, gaps, nearest
from .engine.stack import Stack
from .engine.validation import as_amount, as_count, as_limit
from .jit import load_kernels
from .nearest import Nearest
from .results import PathResult, PathResults, result_of
from .scene import Scene
from .shapes import DOT, Part, Shape, ShapeLike, as_shape, circle
from .stretches import NO_STRETCHES, BlockedStretches, blocked_stretches, clearance_along

_pose_is_free, _path_is_free = unchecked(pose_is_free), unchecked(path_is_free)


class Checker(Frozen):
    """Checks poses and paths of one footprint. It is cheap to make, and any thread may use it.

    A gap of `margin` or less is always a collision, and one above `margin + tolerance` never is. A check
    of paths that would take more than `budget` units of work, each a few nanoseconds, answers UNKNOWN.
    """

    _filtered = True  # the tests turn the filter off, and compare

    def __init__(
        self,
        scene: Scene | Iterable[ShapeLike],
        footprint: ShapeLike,
        margin: float = 0.0,
        tolerance: float = 1e-4,
        threads: int = 1,
        *,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        self._scene = scene if isinstance(scene, Scene) else Scene(scene)
        self._footprint = as_shape(footprint, "footprint")
        self._margin = as_amount(margin, "margin")
        self._tolerance = as_amount(tolerance, "tolerance", positive=True)
        self._threads = as_count(threads, "threads", MAX_THREADS)
        self._budget = as_count(budget, "budget", 2**63 - 1)
        finest = finest_tolerance(self._scene._stack.extent, self._footprint._body.reach)
        if self._tolerance < finest:
            raise ValueError(
                f"a tolerance of {tolerance:g} is too fine for float64 with this scene and footprint: "
                f"use {finest * 1.05:.2g} or more"
            )

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def footprint(self) -> Shape:
        return self._footprint

    @property
    def margin(self) -> float:
        return self._margin

    @property
    def tolerance(self) -> float:
        return self._tolerance

    @functools.cached_property
    def handle(self) -> Handle:
        """This checker, for the functions of `cc.jit` in your own numba code. It keeps its scene alive."""
        load_kernels()
        return self._handle

    def is_free(self, pose: Any, time: float | None = None) -> bool:
        """Whether three numbers are a pose that is proved free. Moving obstacles need a `time`."""
        try:
            x, y, yaw = pose
            handle = self._handle
            if time is not None:
                return pose_is_free(handle.address, x, y, yaw, time)
            if not handle.stack.moving:
                ask = _pose_is_free if type(x) is type(y) is type(yaw) is float else pose_is_free
                return ask(handle.address, x, y, yaw, math.nan)
        except (TypeError, ValueError):
            pass  # the batch call names the fault
        return not self.collides(as_pose(pose), time)

    def collides(self, poses: ArrayLike, times: ArrayLike | None = None) -> Array:
        """Whether each of (..., 3) poses is within the margin of an obstacle. A non-finite pose is True.

        Moving obstacles need `times`, which are broadcast against the poses.
        """
        return collisions(self._handle, poses, times, self._threads)

    def clearance(
        self, poses: ArrayLike, times: ArrayLike | None = None, *, limit: float = math.inf
    ) -> Array:
        """The signed gap at each of (..., 3) poses, or `limit` if that is less. A non-finite pose is NaN."""
        return gaps(self._handle, poses, times, limit, self._threads)

    def is_free_path(
        self, path: ArrayLike, times: ArrayLike | None = None, *, between: str = "straight"
    ) -> bool:
        """Whether `check_path` would prove the path FREE."""
        handle = self._handle
        usual = times is None and not handle.stack.moving and between in ("straight", "arc")
        if usual and is_plain(path) and len(path) <= LONGEST_PART:
            return _path_is_free(handle.address, path, NOT_GIVEN, between == "arc")
        return self.check_path(path, times=times, between=between).free

    def nearest(
        self, poses: ArrayLike, times: ArrayLike | None = None, *, limit: float = math.inf
    ) -> Nearest:
        """As `clearance`, with its gradient, and the point and obstacle that it is measured to."""
        return Nearest(*nearest(self._handle, poses, times, limit, self._threads), self._scene._stack.id_of)

    def check_path(
        self,
        path: ArrayLike,
        mode: str = "continuous",
        step: float | None = None,
        heading: str = "given",
        times: ArrayLike | None = None,
        clearance: bool = False,
        *,
        between: str = "straight",
        start: str = "blocked",
        margins: ArrayLike | None = None,
    ) -> PathResult:
        """Check (N, 3) poses, or (N, 2) points driven facing along them, and the motion between.

        `mode="sampled"` checks only the poses or, with `step`, samples between which no point of the
        footprint moves farther than that. Moving obstacles need `times`, one for each pose.

        `between="arc"` joins the poses by steady twists. `start="leave"` lets a robot that starts in contact
        back away. `margins`, one for each pose, are added to the checker's.
        """
        options = options_of(mode, step, between, start, clearance)
        if (
            heading == "given"
            and times is None
            and margins is None
            and is_plain(path)
            and len(path) <= LONGEST_PART
        ):
            poses, times, margins = path, NOT_GIVEN, NOT_GIVEN
        else:
            batch = one_path(path, times, margins)
            if heading != "given" or batch.yawless or len(batch.poses) > LONGEST_PART:
                return self._check(batch, heading, options)[0]
            poses, times, margins = batch.poses, batch.times, batch.margins
        core = _core_of(self._footprint) if options.leaves else self._handle
        answer = check_short_path(self._handle, core, poses, times, margins, options)
        return result_of(answer, self._scene._stack.id_of)

    def check_paths(
        self,
        paths: Any,
        mode: str = "continuous",
        step: float | None = None,
        heading: str = "given",
        times: Any = None,
        clearance: bool = False,
        *,
        offsets: ArrayLike | None = None,
        between: str = "straight",
        start: str = "blocked",
        margins: Any = None,
    ) -> PathResults:
        """`check_path` for a (P, N, 3) array or a list. A bad path is UNKNOWN and the rest are answered.

        With `offsets`, `paths`, `times` and `margins` are flat: path i is rows `offsets[i]:offsets[i + 1]`.
        """
        options = options_of(mode, step, between, start, clearance)
        if heading == "given" and margins is offsets is None and self._threads == 1:
            results = check_short_paths(self._handle, paths, times, options)
            if results is not None:
                return PathResults(results, False, {}, self._scene._stack.id_of)
        return self._check(many_paths(paths, times, offsets, margins), heading, options)

    def blocked_stretches(
        self,
        path: ArrayLike,
        times: ArrayLike | None = None,
        *,
        heading: str = "given",
        between: str = "straight",
        margins: ArrayLike | None = None,
    ) -> BlockedStretches:
        """All of the path outside them is proved free, and all inside is within `margin + tolerance`."""
        if self.check_path(path, heading=heading, times=times, between=between, margins=margins).free:
            return NO_STRETCHES
        batch = one_path(path, times, margins)
        return blocked_stretches(self._handle, batch, drive(batch, heading), between == "arc")

    def clearance_along(
        self,
        path: ArrayLike,
        times: ArrayLike | None = None,
        *,
        limit: float = math.inf,
        heading: str = "given",
        between: str = "straight",
    ) -> Array:
        """Each segment's least gap, up to `limit`: 0 where it touches, and NaN where it is undetermined."""
        batch, arcs = one_path(path, times), options_of("continuous", None, between, "blocked", True).arcs
        return clearance_along(
            self._touching, batch, drive(batch, heading), arcs, as_limit(limit), self._budget
        )

    @functools.cached_property
    def _touching(self) -> Handle:
        """With no margin, and the default tolerance if float64 allows that."""
        stack, body = self._scene._stack, self._footprint._body
        return Handle(
            stack,
            body,
            0.0,
            min(self._tolerance, max(1e-4, 2 * finest_tolerance(stack.extent, body.reach))),
            self._budget,
            self._filtered,
        )

    def _check(self, batch: Batch, heading: str, options: Options) -> PathResults:
        driven, core = drive(batch, heading), _core_of(self._footprint) if options.leaves else None
        results = PathCheck(self._handle, driven.batch, options, core, self._threads).run(self._budget)
        relocate(results, batch, driven)
        for number in batch.faults:
            results[number].reason = MALFORMED_PATH
        return PathResults(results, driven.tangent, batch.faults, self._scene._stack.id_of)

    @functools.cached_property
    def _handle(self) -> Handle:
        handle = Handle(
            self._scene._stack,
            self._footprint._body,
            self._margin,
            self._tolerance,
            self._budget,
            self._filtered,
        )
        # If two threads get here, neither may replace a handle whose address the other has given to a kernel.
        return vars(self).setdefault("_handle", handle)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, Handle)}


@functools.lru_cache(maxsize=16)
def _core_of(footprint: Shape) -> Handle:
    """For each part, a disc half as wide as the largest that is found to fit in it."""
    discs: list[Part] = []
    for part in footprint.parts:
        xs, ys = np.linspace(part.points.min(axis=0), part.points.max(axis=0), 17).T
        centres = np.array([part.points[0], *((x, y) for x in xs for y in ys)])
        depths = -Checker([Shape([part])], DOT).clearance(np.column_stack([centres, np.zeros(len(centres))]))
        discs += circle(max(depths.max(), 0.0) / 2, centres[depths.argmax()]).parts
    return Handle(Stack(), Shape(discs)._body)
