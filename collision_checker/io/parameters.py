"""ROS 2 parameter files, read as rcl reads them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from .errors import naming
from .yaml_nodes import error_at, only_document, pairs_of, text_of

Parameters = dict[str, Any]

_WILDCARDS = {"*": "/[^/]+", "**": "(/[^/]+)*"}
# rcl types a scalar with C's strtoll and strtod. So 1e-4 is a number, which it is not to PyYAML.
_SCALARS: dict[str, Callable[[str], Any]] = {
    "y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON": lambda text: True,
    "n|N|no|No|NO|false|False|FALSE|off|Off|OFF": lambda text: False,
    "[-+]?0[xX][0-9a-fA-F]+": lambda text: int(text, 16),
    "[-+]?0[0-7]*": lambda text: int(text, 8),
    "[-+]?[1-9][0-9]*": int,
    r"(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)": float,
    r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)": lambda text: float(text.replace(".", "")),
}


def read_parameters(file: Path, node: str) -> Parameters:
    """What the node of this name, such as "/robot1/collision_checker", gets: values by their dotted names."""
    return parameters_of(read_sections(file), node)


def read_sections(file: Path) -> dict[str, Parameters]:
    """By the full name of the node that each is for, which may hold wildcards."""
    sections: dict[str, Parameters] = {}
    with naming(file):
        for name, section in _sections(only_document(file), ""):
            sections.setdefault(name, {}).update(_flattened(section, ""))
        if not sections:
            raise ValueError("not a ROS 2 parameter file: it has no ros__parameters")
    return sections


def parameters_of(sections: dict[str, Parameters], node: str) -> Parameters:
    """Where several sections are for the node, the later one wins."""
    parameters: Parameters = {}
    for name, section in sections.items():
        pattern = "".join(_WILDCARDS.get(part, "/" + re.escape(part)) for part in name.split("/")[1:])
        if re.fullmatch(pattern, "/" + node.strip("/")):
            parameters |= section
    return parameters


def _sections(parent: yaml.Node | None, namespace: str) -> Iterator[tuple[str, yaml.Node]]:
    for key, child in pairs_of(parent):
        if key == "ros__parameters" and namespace:
            yield namespace, child
        elif key != "ros__parameters" and isinstance(child, yaml.MappingNode):
            yield from _sections(child, f"{namespace}/{key.strip('/')}")
        else:
            raise error_at(
                child, f"{key[:40]!r} is out of place: expected a node's name, then ros__parameters"
            )


def _flattened(parent: yaml.Node, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, child in pairs_of(parent):
        if isinstance(child, yaml.MappingNode):
            yield from _flattened(child, f"{prefix}{key}.")
        elif isinstance(child, yaml.SequenceNode):
            yield prefix + key, [_scalar(item, prefix + key) for item in child.value]
        else:
            yield prefix + key, _scalar(child, prefix + key)


def _scalar(node: yaml.Node, name: str) -> Any:
    if not isinstance(node, yaml.ScalarNode):
        raise error_at(
            node, f"the list {name[:40]!r} may hold only single values; a footprint goes in quotes"
        )
    if node.style in ("'", '"') or node.tag == "tag:yaml.org,2002:str":
        return node.value
    text = text_of(node, repr(name[:40]))
    return next((read(text) for pattern, read in _SCALARS.items() if re.fullmatch(pattern, text)), text)
