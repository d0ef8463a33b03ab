"""Obstacles from a file, read at the start."""

from pathlib import Path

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
        self._scenes: dict[str, Scene] = {}
        self._stamp = 0
        self._scene(AS_SET)

    def topics(self) -> list[Topic]:
        return []

    @property
    def age(self) -> float:
        return 0.0

    def _scene(self, strictness: Strictness) -> Scene:
        unknown = "blocked" if strictness.unknown_blocks else self.settings.unknown
        if unknown not in self._scenes:
            cells = {name: getattr(self.settings, name) for name in CELL_SETTINGS}
            cells["unknown"] = unknown
            self._scenes[unknown] = load_scene(self.settings.file, **cells, broadphase=self._broadphase)
        return self._scenes[unknown]
