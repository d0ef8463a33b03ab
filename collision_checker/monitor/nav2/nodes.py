"""Nav2's parameter file, node by node."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ...io.parameters import Parameters, parameters_of

LOCAL_COSTMAP, GLOBAL_COSTMAP = "local_costmap/local_costmap", "global_costmap/global_costmap"

Value = TypeVar("Value")


class Section(NamedTuple):
    """The parameters of a node, or of one of its plugins."""

    node: str
    prefix: str
    given: Parameters

    def get(self, name: str, default: Value) -> Value:
        """Raises ValueError unless it is of the default's type."""
        value = self.given.get(self.prefix + name, default)
        if type(value) is int and type(default) is float:
            value = float(value)
        if type(value) is not type(default):
            kind = type(default).__name__
            raise ValueError(f"{self.node}'s {self.prefix}{name} must be of the type {kind}, not {value!r}")
        return value

    def has(self, name: str) -> bool:
        return self.prefix + name in self.given

    def part(self, name: str) -> "Section":
        return self._replace(prefix=f"{self.prefix}{name}.")

    def is_a(self, plugin: str) -> bool:
        """A rotation shim counts as the controller that it hands over to."""
        return self.get("primary_controller", self.get("plugin", "")).endswith(plugin)


@dataclass(frozen=True)
class Nav2:
    sections: dict[str, Parameters]
    distribution: str  # their names are in alphabetical order
    namespace: str = ""

    def __getitem__(self, node: str) -> Section:
        """Nav2's launch files put a file's sections into the namespace, and other launch files do not."""
        names = node, posixpath.join(self.namespace, node)
        return Section(
            node, "", parameters_of(self.sections, names[0]) | parameters_of(self.sections, names[1])
        )

    def written_for(self, node: str) -> Parameters:
        """By its name. What stands under a bare wildcard is meant for Nav2's nodes."""
        named = {name: section for name, section in self.sections.items() if name.endswith(f"/{node}")}
        return Nav2(named, self.distribution, self.namespace)[node].given

    @property
    def has_costmaps(self) -> bool:
        return any(name.endswith(LOCAL_COSTMAP) for name in self.sections)

    @property
    def starts_collision_monitor(self) -> bool:
        return self.distribution > "humble"

    def controller_plugins(self) -> list[Section]:
        server = self["controller_server"]
        return [server.part(name) for name in server.get("controller_plugins", ["FollowPath"])]

    def controllers(self) -> list[Section]:
        """From Lyrical on, the one that a shim hands over to has a section of its own."""
        return [
            plugin.part("primary_controller") if plugin.has("primary_controller.plugin") else plugin
            for plugin in self.controller_plugins()
        ]
