"""Obstacles from a file, read at the start."""

from pathlib import Path

from ...scene import Scene
from ..settings import SourceSettings
from .base import AS_SET, Context, Source, Strictness


class FileSource(Source):
    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        if not Path(settings.file).expanduser().is_file():
            raise ValueError(f"{name}.file must name a map or GeoJSON file, and {settings.file!r} is none")
        self._scenes: dict[str, Scene] = {}

    def open(self) -> None:
        self.scene(0, AS_SET)
        self._stamp = 0

    def scene(self, now: int, strictness: Strictness) -> Scene:
        unknown = "blocked" if strictness.unknown_blocks else self.settings.unknown
        if unknown not in self._scenes:
            # Its readers take time and memory to import, which most nodes need not spend.
            from ...io.scenes import load_scene

            self._scenes[unknown] = load_scene(
                self.settings.file,
                unknown,
                self.settings.outside,
                threshold=self.settings.threshold,
                cell_shape=self.settings.cell_shape,
                broadphase=self._context.broadphase,
            )
        return self._scenes[unknown]

    def age(self, now: int) -> float:
        return 0.0
