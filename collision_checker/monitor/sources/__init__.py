"""Where obstacles come from. Each type of source is a class that declares its messages and settings."""

from ..settings import DEFAULT_SOURCES, Declare, Parameter
from .base import Context, Source
from .clouds import CloudSource
from .files import FileSource
from .grids import CostmapSource, MapSource
from .obstacle_arrays import ConverterSource, ObstacleArraySource
from .polygons import PolygonInstanceSource, PolygonSource
from .scans import ScanSource
from .settings import SourceSettings

SOURCE_TYPES: dict[str, type[Source]] = {
    "obstacle_array": ObstacleArraySource,
    "polygon": PolygonSource,
    "polygon_instance": PolygonInstanceSource,
    "costmap_converter": ConverterSource,
    "map": MapSource,
    "costmap": CostmapSource,
    "scan": ScanSource,
    "pointcloud": CloudSource,
    "file": FileSource,
}


def declare_source(name: str, declare: Declare, context: Context) -> Source:
    allowed = "one of " + ", ".join(SOURCE_TYPES)
    kind = declare(Parameter(f"{name}.type", DEFAULT_SOURCES.get(name, ""), "What it sends.", allowed, False))
    if not isinstance(kind, str) or kind not in SOURCE_TYPES:
        raise ValueError(f"{name}.type must be {allowed}, not {kind!r}")
    # Either default source may go unused. One that the user has listed is expected.
    is_listed = tuple(context.settings.sources) != tuple(DEFAULT_SOURCES)
    settings = SourceSettings(topic=name, timeout=context.settings.source_timeout, required=is_listed)
    return SOURCE_TYPES[kind](name, SOURCE_TYPES[kind].declare(settings, declare, f"{name}."), context)
