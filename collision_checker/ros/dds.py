"""Fast DDS waits up to 3 s before it sends a lost fragment again. Our profile shortens that."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
_FOUND_BY_NAME = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def quick_heartbeats(*, by_udp: bool = False) -> dict[str, str]:
    """The environment that selects the profile; empty if the user has one of their own."""
    if any(map(os.environ.get, _VARIABLES.values())) or any(map(os.path.exists, _FOUND_BY_NAME)):
        return {}
    version = 2 if os.environ.get("ROS_DISTRO", "jazzy") <= "jazzy" else 3
    share = Path(get_package_share_directory("collision_checker"))
    name = f"fast_dds_{version}{'_udp' * by_udp}.xml"
    return {_VARIABLES[version]: str(share / "launch" / "quick_heartbeats" / name)}
