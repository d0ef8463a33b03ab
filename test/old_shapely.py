"""Ubuntu 22.04, and so ROS 2 Humble, has Shapely 1.8, which lacks what the oracle is built on."""

import pytest
import shapely


def skip_tests_that_need_shapely_2():
    """Any test then skips where it first uses a name such as `shapely.Polygon`, and says which."""

    def skip(name):
        if name.startswith("_"):
            raise AttributeError(name)
        pytest.skip(f"shapely.{name} needs Shapely 2, not {shapely.__version__}", allow_module_level=True)

    if shapely.__version__.startswith("1."):
        shapely.__getattr__ = skip
