"""Where obstacles come from: a file for each kind of message."""

from .base import Context, Source
from .files import FileSource
from .grids import CostmapSource, MapSource
from .obstacle_arrays import ConverterSource, ObstacleArraySource
from .polygons import PolygonInstanceSource, PolygonSource

__all__ = ["SOURCE_TYPES", "Context", "Source"]

SOURCE_TYPES: dict[str, type[Source]] = {
    "obstacle_array": ObstacleArraySource,
    "polygon": PolygonSource,
    "polygon_instance": PolygonInstanceSource,
    "costmap_converter": ConverterSource,
    "map": MapSource,
    "costmap": CostmapSource,
    "file": FileSource,
}
