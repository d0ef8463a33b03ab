"""map_server's YAML and image, read as Nav2 reads them."""

import math
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray

from . import InputWarning
from .yaml_nodes import error_at, fields_of, only_document, text_of

if TYPE_CHECKING:
    from PIL.Image import Image

_FREE, _OCCUPIED, _UNKNOWN = 0, 100, -1
_MODES = ("trinary", "scale", "raw")
_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_TRUE, _FALSE = ("1", "true", "yes", "y", "on"), ("0", "false", "no", "n", "off")
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF")
_LUMA_PER_MILLE = np.array([299, 587, 114], dtype=np.int32)
_PIXELS_AT_ONCE = 1 << 20
_UNEXPLORED_GREY = 205
_DOUBTS = {
    "unexplored": "have the grey 205, which map_saver writes for unknown, but this free_thresh makes them "
    "free; 0.196 keeps them unknown",
    "coloured": "have a colour that map_server reads otherwise in Humble, and in Jazzy before 1.3.7, "
    "where it averages red, green and blue; save the image in grey",
}


class Map(NamedTuple):
    cells: NDArray[np.int8]  # OccupancyGrid values; row 0 is the image's lowest
    resolution: float
    origin: tuple[float, float, float]


def read_map(file: Path) -> Map:
    fields = fields_of(only_document(file.read_bytes()))
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise ValueError(f"not a map_server map: it has no {', '.join(missing)}")
    if not isinstance(fields["origin"].value, list) or len(fields["origin"].value) != 3:
        raise error_at(fields["origin"], "origin must be [x, y, yaw]")
    x, y, yaw = (_number(node, "origin") for node in fields["origin"].value)
    resolution = _number(fields["resolution"], "resolution")
    mode = _choice(fields["mode"], "mode", _MODES) if "mode" in fields else "trinary"
    occupancy = _occupancy_by_grey(
        mode,
        negate=_choice(fields["negate"], "negate", _FALSE + _TRUE) in _TRUE,
        free=_number(fields["free_thresh"], "free_thresh"),
        occupied=_number(fields["occupied_thresh"], "occupied_thresh"),
    )
    image = file.parent / text_of(fields["image"], "image")
    cells, doubts = _read_cells(image, occupancy, mode)
    for doubt, count in doubts.items():
        if count:
            message = f"{file}: {count:,} cells ({count / cells.size:.0%}) {_DOUBTS[doubt]}"
            warnings.warn(message, InputWarning, stacklevel=3)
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


def _occupancy_by_grey(mode: str, negate: bool, free: float, occupied: float) -> NDArray[np.int8]:
    # float32 as in Nav2, so that a grey which lies on a threshold falls on the same side.
    grey = np.arange(256, dtype=np.float32)
    if mode == "raw":
        return np.where(grey <= _OCCUPIED, grey, _UNKNOWN).astype(np.int8)
    # Nav2 takes percentages here, and then finds no wall anywhere.
    if not 0 <= free < occupied <= 1:
        raise ValueError(f"expected 0 <= free_thresh < occupied_thresh <= 1, not {free:g} and {occupied:g}")
    chance = grey / np.float32(255) if negate else 1 - grey / np.float32(255)
    occupancy = np.full(256, _UNKNOWN, dtype=np.int8)
    between = (chance > np.float32(free)) & (chance < np.float32(occupied))
    if mode == "scale":
        percent = (chance[between] - np.float32(free)) / np.float32(occupied - free) * 100
        occupancy[between] = np.floor(percent.astype(np.float64) + 0.5)
    occupancy[chance >= np.float32(occupied)] = _OCCUPIED
    occupancy[chance <= np.float32(free)] = _FREE
    return occupancy


def _read_cells(file: Path, occupancy: NDArray[np.int8], mode: str) -> tuple[NDArray[np.int8], Counter[str]]:
    """The cells, and how many of them raise each of the doubts."""
    from PIL import Image

    doubts: Counter[str] = Counter()
    try:
        with warnings.catch_warnings():
            # Pillow warns from 89 million pixels, which is a map that we take, and refuses twice that.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(file, formats=_IMAGE_FORMATS) as image:
                width, height = image.size
                cells = np.empty((height, width), dtype=np.int8)
                rows = max(1, _PIXELS_AT_ONCE // width)
                for top in range(0, height, rows):
                    strip = image.crop((0, top, width, min(top + rows, height)))
                    cells[::-1][top : top + rows] = _strip_cells(strip, occupancy, mode, doubts)
                return cells, doubts
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the image {str(file)!r}: {cause}") from error


def _strip_cells(
    strip: "Image", occupancy: NDArray[np.int8], mode: str, doubts: Counter[str]
) -> NDArray[np.int8]:
    if strip.mode == "F":
        raise ValueError("its pixels are floating point; save it with 8 or 16 bits")
    if strip.mode == "L" or strip.mode.startswith("I"):
        levels = np.asarray(strip)
        grey = levels if strip.mode == "L" else np.clip(levels // 257, 0, 255)
        transparent = levels == strip.info.get("transparency", -1)
    else:
        pixels = np.asarray(strip.convert("RGBA"))
        # Rounded down, as by the GraphicsMagick that Nav2 reads with.
        grey = pixels[..., :3] @ _LUMA_PER_MILLE // 1000
        transparent = pixels[..., 3] < 255
        differs = occupancy[pixels[..., :3].sum(axis=-1) // 3] != occupancy[grey]
        doubts["coloured"] += int(np.count_nonzero(differs & ~transparent))
    cells = np.where(transparent & (mode != "raw"), np.int8(_UNKNOWN), occupancy[grey])
    if mode == "trinary":
        doubts["unexplored"] += int(np.count_nonzero((grey == _UNEXPLORED_GREY) & (cells == _FREE)))
    return cells
