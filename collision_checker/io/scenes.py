"""Scenes from files."""

import os
from pathlib import Path

from ..engine.geojson import name_of
from ..scene import Scene
from .errors import naming
from .geojson import GEOJSON_SUFFIXES, read_features
from .maps import read_map
from .text_files import open_text
from .yaml_nodes import YAML_SUFFIXES


def load_scene(
    path: str | os.PathLike[str],
    unknown: str = "blocked",
    outside: str = "blocked",
    *,
    threshold: int | None = None,
    cell_shape: str = "square",
    broadphase: str = "auto",
) -> Scene:
    """Read a map_server map (.yaml, .yml) or GeoJSON in metres (.geojson, .json).

    A map is one obstacle, named after its file, with the options of `Scene.from_grid`. With no `threshold`,
    a cell is occupied from the file's `occupied_thresh`, free up to its `free_thresh`, and unknown between.

    In GeoJSON each feature is one obstacle, whose id is its `id`, else its `id` or `name` property, else its
    index. A `radius` property widens it.

    Raises OSError if the file cannot be opened, and ValueError, naming it, if it cannot be used.
    """
    file = Path(os.path.expanduser(path))
    with naming(file):
        if file.suffix.lower() in YAML_SUFFIXES:
            cells, resolution, origin = read_map(file, graded=threshold is not None)
            return Scene.from_grid(
                cells,
                resolution,
                origin,
                unknown,
                outside,
                threshold=threshold,
                cell_shape=cell_shape,
                id=file.name,
                broadphase=broadphase,
            )
        if file.suffix.lower() in GEOJSON_SUFFIXES:
            features = read_features(file)
            names = list(map(name_of, features))
            ids = [index if name is None else name for index, name in enumerate(names)]
            return Scene(features, None if set(names) <= {None} else ids, broadphase)
        if file.exists():
            open_text(file).close()  # which names what it knows
        raise ValueError("expected a map's YAML file (.yaml, .yml) or GeoJSON (.geojson, .json)")
