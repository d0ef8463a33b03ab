"""YAML as nodes. They know their line, and their values stay text, which ROS types by rules of its own."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from .text_files import read_whole

YAML_SUFFIXES = (".yaml", ".yml")


class _Loader(yaml.BaseLoader):
    # So that !!str can be told from no tag.
    DEFAULT_SCALAR_TAG = "?"  # type: ignore[misc]


def documents_of(content: bytes | str) -> Iterator[yaml.Node]:
    """Those that are not empty."""
    try:
        yield from (root for root in yaml.compose_all(content, _Loader) if root.value)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = f"line {mark.line + 1}: " if mark else ""
        hint = (
            "; the file has a no-break space, which is no space to YAML"
            if mark and "\xa0" in (mark.buffer or "")
            else ""
        )
        raise ValueError(f"{line}not valid YAML: {error.problem}{hint}") from None
    except yaml.YAMLError as error:
        raise ValueError(f"not UTF-8 text: {str(error).splitlines()[0]}") from None


def only_document(file: Path) -> yaml.Node | None:
    documents = list(documents_of(read_whole(file)))
    if len(documents) > 1:
        raise error_at(documents[1], "a second YAML document starts here")
    return documents[0] if documents else None


def pairs_of(node: yaml.Node | None) -> list[tuple[str, yaml.Node]]:
    """A mapping's keys and values. Anything else has none."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(text_of(key, "a key"), value) for key, value in pairs]


def fields_of(node: yaml.Node | None) -> dict[str, yaml.Node]:
    fields = {}
    for name, value in pairs_of(node):
        if name in fields:
            raise error_at(value, f"{name[:40]!r} is given twice")
        fields[name] = value
    return fields


def text_of(node: yaml.Node, name: str) -> str:
    if not isinstance(node.value, str) or not node.value:
        raise error_at(node, f"{name} must be a single value")
    return node.value


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def error_at(node: yaml.Node, cause: str) -> ValueError:
    return ValueError(f"line {line_of(node)}: {cause}")
