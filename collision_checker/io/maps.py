"""map_server's YAML and image. Nothing is free here that is not free to Nav2."""

import contextlib
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray

from ..engine.limits import MAX_GRID_CELLS, check_count
from .yaml_nodes import error_at, fields_of, only_document, text_of

if TYPE_CHECKING:
    from PIL.Image import Image

_FREE, _OCCUPIED, _UNKNOWN = 0, 100, -1
_MODES = ("trinary", "scale", "raw")
_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_TRUE, _FALSE = ("1", "true", "yes", "y", "on"), ("0", "false", "no", "n", "off")
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF")
_LUMA_PER_MILLE = np.array([299, 587, 114], dtype=np.int32)
_LIFTING_THE_LIMIT = threading.Lock()
_PIXELS_AT_ONCE = 1 << 20
_UNEXPLORED_GREY = 205
"""map_saver writes it for unknown cells, and beside it a free_thresh of 0.25 by which it would be free."""


class Map(NamedTuple):
    cells: NDArray[np.int8]  # OccupancyGrid values; row 0 is the image's lowest
    resolution: float
    origin: tuple[float, float, float]


class _Palette(NamedTuple):
    occupancy: NDArray[np.int8]  # of each grey
    ignores_alpha: bool
    dark_is_free: bool


def read_map(file: Path, graded: bool = True) -> Map:
    """Unless `graded`, the file's thresholds make each cell free, occupied or unknown, in every mode."""
    fields = fields_of(only_document(file))
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise ValueError(f"not a map_server map: it has no {', '.join(missing)}")
    if not isinstance(fields["origin"].value, list) or len(fields["origin"].value) != 3:
        raise error_at(fields["origin"], "origin must be [x, y, yaw]")
    x, y, yaw = (_number(node, "origin") for node in fields["origin"].value)
    resolution = _number(fields["resolution"], "resolution")
    mode = _choice(fields["mode"], "mode", _MODES) if "mode" in fields else "trinary"
    negate = _choice(fields["negate"], "negate", _FALSE + _TRUE) in _TRUE
    free, occupied = (_number(fields[name], name) for name in ("free_thresh", "occupied_thresh"))
    occupancy = _occupancy_by_grey(mode, negate, free, occupied, graded)
    image = file.parent / text_of(fields["image"], "image")
    cells = _read_cells(image, _Palette(occupancy, mode == "raw", dark_is_free=negate or mode == "raw"))
    return Map(cells, resolution, (x, y, yaw))


def _number(node: yaml.Node, name: str) -> float:
    text = text_of(node, name)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise error_at(node, f"{name} must be a finite number, not {text[:40]!r}")
    return number


def _choice(node: yaml.Node, name: str, choices: tuple[str, ...]) -> str:
    text = text_of(node, name)
    if text.lower() not in choices:
        raise error_at(node, f"{name} must be one of {', '.join(choices)}, not {text[:40]!r}")
    return text.lower()


def _occupancy_by_grey(
    mode: str, negate: bool, free: float, occupied: float, graded: bool
) -> NDArray[np.int8]:
    # float32 as in Nav2, so that a grey which lies on a threshold falls on the same side.
    grey = np.arange(256, dtype=np.float32)
    if mode == "raw" and graded:
        return np.where(grey <= _OCCUPIED, grey, _UNKNOWN).astype(np.int8)
    # Nav2 takes percentages here, and then finds no wall anywhere.
    if not 0 <= free < occupied <= 1:
        raise ValueError(f"expected 0 <= free_thresh < occupied_thresh <= 1, not {free:g} and {occupied:g}")
    if mode == "raw":
        chance = np.where(grey <= _OCCUPIED, grey / np.float32(_OCCUPIED), np.float32("nan"))
    else:
        chance = grey / np.float32(255) if negate else 1 - grey / np.float32(255)
    occupancy = np.full(256, _UNKNOWN, dtype=np.int8)
    if mode == "scale" and graded:
        between = (chance > np.float32(free)) & (chance < np.float32(occupied))
        percent = (chance[between] - np.float32(free)) / np.float32(occupied - free) * 100
        occupancy[between] = np.floor(percent.astype(np.float64) + 0.5)
    is_free = chance <= np.float32(free)
    if mode == "trinary":
        is_free[_UNEXPLORED_GREY] = False
    occupancy[chance >= np.float32(occupied)] = _OCCUPIED
    occupancy[is_free] = _FREE
    return occupancy


def _read_cells(file: Path, palette: _Palette) -> NDArray[np.int8]:
    try:
        with _open_image(file) as image:
            width, height = image.size
            cells = np.empty((height, width), dtype=np.int8)
            rows = max(1, _PIXELS_AT_ONCE // width)
            for top in range(0, height, rows):
                strip = image.crop((0, top, width, min(top + rows, height)))
                cells[::-1][top : top + rows] = _strip_cells(strip, palette)
            return cells
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the image {str(file)!r}: {cause}") from error


@contextlib.contextmanager
def _open_image(file: Path) -> Iterator["Image"]:
    from PIL import Image

    # Pillow's own limit is below ours, and can be lifted only for the whole process.
    with _LIFTING_THE_LIMIT, contextlib.ExitStack() as stack:
        stack.callback(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = None
        with _in_our_words():
            image = stack.enter_context(Image.open(file, formats=_IMAGE_FORMATS))
        check_count(image.width * image.height, MAX_GRID_CELLS, "cells")
        with _in_our_words():
            image.load()
        yield image


@contextlib.contextmanager
def _in_our_words() -> Iterator[None]:
    from PIL import UnidentifiedImageError

    try:
        yield
    except UnidentifiedImageError as error:
        raise ValueError("it is not a PGM, PNG, BMP, JPEG, GIF or TIFF image") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise ValueError(getattr(error, "strerror", None) or "it is cut off or damaged") from error


def _strip_cells(strip: "Image", palette: _Palette) -> NDArray[np.int8]:
    if strip.mode == "F":
        raise ValueError("its pixels are floating point; save it with 8 or 16 bits")
    if strip.mode == "L" or strip.mode.startswith("I"):
        levels = np.asarray(strip)
        grey = levels if strip.mode == "L" else np.clip(levels // 257, 0, 255)
        transparent = levels == strip.info.get("transparency", -1)
    else:
        pixels = np.asarray(strip.convert("RGBA"))
        # Nav2 takes the luma, rounded down, but in Humble and before 1.3.7 the mean. The worse one counts.
        luma, mean = pixels[..., :3] @ _LUMA_PER_MILLE // 1000, pixels[..., :3].sum(axis=-1, dtype=int) // 3
        grey = np.maximum(luma, mean) if palette.dark_is_free else np.minimum(luma, mean)
        transparent = pixels[..., 3] < 255
    return np.where(transparent & (not palette.ignores_alpha), np.int8(_UNKNOWN), palette.occupancy[grey])
