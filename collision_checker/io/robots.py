"""The robot that a parameter file describes, be it our node's file or Nav2's."""

from pathlib import Path
from typing import NamedTuple

from ..engine.validation import as_amount
from ..shapes import Shape, circle, polygon
from .errors import naming
from .footprints import parse_footprint
from .parameters import Parameters, parameters_of, read_sections

_OUR_NODE = "/collision_checker"


class Robot(NamedTuple):
    footprint: Shape
    parameters: dict[str, Parameters]  # by node, of those that say how this robot is checked


def read_robot(file: Path, node: str | None = None) -> Robot:
    """That of `node`, else of our own node, else the one on which all others agree."""
    sections = read_sections(file)
    with naming(file):
        shapes = _shapes(sections, [node or _OUR_NODE])
        if not shapes and not node:
            shapes = _shapes(sections, list(sections))
        if not shapes:
            raise ValueError(
                f"found no footprint or robot_radius for {node or 'any node'}, or a footprint_topic replaces "
                f"them; its sections are {', '.join(sections)}"
            )
        if len({(shape.parts[0].points.tobytes(), shape.parts[0].radius) for shape in shapes.values()}) > 1:
            raise ValueError(f"the footprints of {' and '.join(shapes)} differ; choose one with --node")
        # Where our node has no footprint of its own it is told Nav2's, and its margin still holds.
        ours = [name for name in (_OUR_NODE, *sections) if name.endswith(_OUR_NODE)]
        nodes = [*shapes, *(name for name in ours if not _shapes(sections, [name]))]
        parameters = {name: parameters_of(sections, name) for name in nodes}
        padding = max(
            as_amount(given.get("footprint_padding", 0), "footprint_padding") for given in parameters.values()
        )
    (part,) = next(iter(shapes.values())).parts
    return Robot(polygon(part.points, radius=part.radius + padding), parameters)


def _shapes(sections: dict[str, Parameters], nodes: list[str]) -> dict[str, Shape]:
    return {node: shape for node in nodes if (shape := _shape(parameters_of(sections, node)))}


def _shape(parameters: Parameters) -> Shape | None:
    size = {} if parameters.get("footprint_topic") else size_in(parameters)
    if "footprint" in size:
        return polygon(parse_footprint(size["footprint"]))
    return circle(size["robot_radius"]) if size else None


def size_in(parameters: Parameters) -> Parameters:
    """Whichever of `footprint` and `robot_radius` counts, for Nav2 as for us; or neither."""
    if len(parse_footprint(footprint := str(parameters.get("footprint", "")))):
        return {"footprint": footprint}
    radius = as_amount(parameters.get("robot_radius", 0), "robot_radius")
    return {"robot_radius": radius} if radius else {}
