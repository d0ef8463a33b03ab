"""What `check` takes from --params beside the footprint, lest it pass a path that the node would stop."""

from collections.abc import Iterator
from typing import Any

from ..engine.headings import HEADINGS
from ..engine.validation import as_amount, check_choice
from ..io.footprints import parse_footprint
from ..io.parameters import Parameters
from ..monitor.parameters import refuse_near_misses
from ..monitor.settings import Settings
from ..monitor.source_settings import CELL_SETTINGS
from ..shapes import Shape, polygon

_AMOUNTS = {"margin": max, "tolerance": max, "step": min}
"""With the way to pick the strictest of several nodes'."""

_CHOICES = {"heading": ("either", *HEADINGS), "between": ("straight", "arc")}


def settings_in(nodes: dict[str, Parameters]) -> dict[str, Any]:
    """By the names of the options that they stand in for."""
    for node, given in nodes.items():
        if node.endswith("/collision_checker"):
            own = [f"{name}.{key}" for name in _sources_in(given) for key in ("type", "file", *CELL_SETTINGS)]
            refuse_near_misses(given, [*Settings.names(), *own])
    settings: dict[str, Any] = {}
    for name, strictest in _AMOUNTS.items():
        amounts = [as_amount(given.get(name, 0), name) for given in nodes.values()]
        if any(amounts):
            settings[name] = strictest(filter(None, amounts))
    for name, choices in _CHOICES.items():
        values = {node: given[name] for node, given in nodes.items() if given.get(name, "") != ""}
        for value in values.values():
            check_choice(value, choices, name)
            if settings.setdefault(name, value) != value:
                raise ValueError(f"{' and '.join(values)} differ in {name}")
    if settings.get("heading") in ("either", "given"):
        del settings["heading"]  # the first is the default, and the second is laxer
    return settings


def obstacle_files_in(nodes: dict[str, Parameters]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The sources of the type `file`, each with its options for `load_scene`."""
    for source, given in _file_sources_in(nodes):
        if not isinstance(file := given.get(f"{source}.file"), str):
            raise ValueError(f"{source}.file must name a map or GeoJSON file")
        keys = {name: f"{source}.{name}" for name in CELL_SETTINGS}
        yield file, {name: given[key] for name, key in keys.items() if given.get(key, 0) != 0}


def footprints_in(nodes: dict[str, Parameters]) -> Iterator[tuple[str, Shape]]:
    """Of those sources, each with its parameter's name."""
    for source, given in _file_sources_in(nodes):
        if len(points := parse_footprint(str(given.get(name := f"{source}.footprint", "")), name)):
            yield name, polygon(points)


def _file_sources_in(nodes: dict[str, Parameters]) -> Iterator[tuple[str, Parameters]]:
    for given in nodes.values():
        yield from ((name, given) for name in _sources_in(given) if given.get(f"{name}.type") == "file")


def _sources_in(given: Parameters) -> list[str]:
    if not isinstance(sources := given.get("sources", []), list):
        raise ValueError(f"sources must be a list of names, not {sources!r}")
    return sources
