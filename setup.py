"""pip's build: the library and the command line. colcon builds with CMakeLists.txt."""

from setuptools import setup

setup()
