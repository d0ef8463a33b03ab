"""Write a buildable package for each folder here that ROS lacks, and print where it is.

Each declares the fields of the real package of its name, so on the wire it is the real type.
"""

import os
import shutil
import sys
from pathlib import Path

MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>For tests.</description>
  <maintainer email="maintainers@example.invalid">none</maintainer><license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project({name})
foreach(package ament_cmake rosidl_default_generators {uses})
  find_package(${{package}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES {uses})
ament_package()
"""
USES = {
    "bond": "std_msgs",
    "map_msgs": "std_msgs",
    "nav2_msgs": "builtin_interfaces geometry_msgs nav_msgs std_msgs",
    "costmap_converter_msgs": "std_msgs geometry_msgs",
    "tf2_msgs": "geometry_msgs",
}


def is_installed(name):
    prefixes = os.environ["AMENT_PREFIX_PATH"].split(os.pathsep)
    return any(Path(prefix, "share", name).is_dir() for prefix in prefixes)


def write_package(name, folder):
    source = Path(__file__).parent / name
    shutil.copytree(source, folder, dirs_exist_ok=True)
    files = " ".join(sorted(str(file.relative_to(source)) for file in source.glob("*/*")))
    for file, template in (("package.xml", MANIFEST), ("CMakeLists.txt", CMAKE)):
        text = template.format(name=name, files=files, uses=USES[name])
        # Left alone if it is up to date, or CMake would start again.
        if not (folder / file).exists() or (folder / file).read_text() != text:
            (folder / file).write_text(text)


if __name__ == "__main__":
    for name in USES:
        folder = Path(sys.argv[1], name)
        if folder.exists() or not is_installed(name):
            write_package(name, folder)
            print(folder)
