"""Where obstacles come from. Each type of source is a decoder, which declares its messages and settings."""

import functools
import operator

from ...scene import Scene
from ..faults import CannotCheck, Fault, data_fault_of
from ..feeds import Context, Decoder, Feed
from ..parameters import Parameters
from ..settings import DEFAULT_SOURCES, Parameter
from ..source_settings import SourceSettings
from .clouds import CloudDecoder
from .files import FileDecoder
from .grids import CostmapDecoder, MapDecoder
from .layers import AS_SET, Layer, Strictness
from .obstacle_arrays import ConverterDecoder, ObstacleArrayDecoder
from .polygons import PolygonDecoder, PolygonInstanceDecoder
from .ranges import RangeDecoder
from .scans import ScanDecoder

DECODERS: dict[str, type[Decoder[Layer]]] = {
    "obstacle_array": ObstacleArrayDecoder,
    "polygon": PolygonDecoder,
    "polygon_instance": PolygonInstanceDecoder,
    "costmap_converter": ConverterDecoder,
    "map": MapDecoder,
    "costmap": CostmapDecoder,
    "scan": ScanDecoder,
    "pointcloud": CloudDecoder,
    "range": RangeDecoder,
    "file": FileDecoder,
}

_COSTMAP_TIMEOUT = 5.0
"""Seconds. Nav2 sends its global costmap once a second, and may skip a cycle."""


class Source(Feed[Layer]):
    def scene(self, path_frame: str = "", strictness: Strictness = AS_SET) -> Scene:
        """The obstacles, with time 0 at the present. Raises CannotCheck unless they can be relied on."""
        try:
            return functools.reduce(
                operator.add, [at(path_frame, strictness, age) for at, age in self.values()]
            )
        except Exception as error:
            raise CannotCheck(*data_fault_of(error)._replace(source=self.name)) from None

    def health(self) -> Fault | None:
        try:
            self.scene()
        except CannotCheck as error:
            return error.fault
        return None


def declare_source(name: str, parameters: Parameters, context: Context) -> Source:
    allowed, declare = "one of " + ", ".join(DECODERS), parameters.declare
    kind = declare(Parameter(f"{name}.type", DEFAULT_SOURCES.get(name, ""), "What it sends.", allowed, False))
    if not isinstance(kind, str) or kind not in DECODERS:
        raise ValueError(f"{name}.type must be {allowed}, not {kind!r}")
    decoder, timeout = DECODERS[kind], context.settings.source_timeout
    if kind == "costmap":
        is_set = "source_timeout" in parameters.given and timeout
        timeout = min(timeout, _COSTMAP_TIMEOUT) if is_set else _COSTMAP_TIMEOUT
    # Either default source may go unused. One that the user has listed is expected.
    is_listed = "sources" in parameters.given or name not in DEFAULT_SOURCES
    settings = SourceSettings(topic=name, timeout=timeout, required=is_listed).replace(decoder.DEFAULTS)
    settings = settings.declare(declare, f"{name}.", (*decoder.SETTINGS, "footprint", "exclusion_zones"))
    if issubclass(decoder, CostmapDecoder):
        is_raw = settings.topic.endswith("costmap_raw")
        settings = settings.replace({"raw": is_raw}).declare(declare, f"{name}.", ("raw",))
    if issubclass(decoder, PolygonDecoder):
        settings = settings.replace({"lifetime": settings.timeout}).declare(
            declare, f"{name}.", ("lifetime",)
        )
    return Source(decoder(name, settings, context), context)
