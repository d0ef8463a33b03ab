"""Obstacles from a file, read at the start."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ...io.scenes import load_scene
from ..feeds import Context, Decoder
from ..source_settings import CELL_SETTINGS, SourceSettings
from ..streams import Topic
from .layers import Layer


class FileDecoder(Decoder[Layer]):
    SETTINGS = ("file", *CELL_SETTINGS)
    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 0.0, "threshold": 0}
    IS_TIMELESS = True

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        if not Path(settings.file).expanduser().is_file():
            raise ValueError(f"{name}.file must name a map or GeoJSON file, and {settings.file!r} is none")
        options: dict[str, Any] = {"threshold": settings.threshold or None, "cell_shape": settings.cell_shape}
        options |= {"outside": settings.outside, "broadphase": context.settings.broadphase}
        load = functools.cache(functools.partial(load_scene, settings.file, **options))
        load(settings.unknown)
        self.from_the_start = lambda _, strictness, __: load(strictness.unknown(settings.unknown))

    def topics(self) -> list[Topic]:
        return []
