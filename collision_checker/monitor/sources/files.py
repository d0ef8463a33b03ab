"""Obstacles from a file, read at the start."""

import warnings
from pathlib import Path

from ...io import InputWarning
from ...io.scenes import load_scene
from ...scene import Scene
from ..topics import Topic
from .base import AS_SET, Context, Source, Strictness
from .settings import CELL_SETTINGS, SourceSettings


class FileSource(Source):
    SETTINGS = ("file", *CELL_SETTINGS)

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings.replace({"timeout": 0.0}), context)
        if not Path(settings.file).expanduser().is_file():
            raise ValueError(f"{name}.file must name a map or GeoJSON file, and {settings.file!r} is none")
        self._stamp = 0
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            self._scene("", AS_SET)
        if remarks := [str(warning.message) for warning in caught if warning.category is InputWarning]:
            self._warn("; ".join(remarks))

    def topics(self) -> list[Topic]:
        return []

    @property
    def age(self) -> float:
        return 0.0

    def _scene(self, path_frame: str, strictness: Strictness) -> Scene:
        unknown = "blocked" if strictness.unknown_blocks else self.settings.unknown
        cells = {name: getattr(self.settings, name) for name in CELL_SETTINGS}
        cells |= {"unknown": unknown, "broadphase": self._broadphase}
        return self._remembered(unknown, None, lambda: load_scene(self.settings.file, **cells))
