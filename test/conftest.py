import os
from pathlib import Path

import pytest

from .old_shapely import skip_tests_that_need_shapely_2

skip_tests_that_need_shapely_2()

SHARED_DATA = Path(os.environ.get("PUBLIC_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()


class PublicData:
    """Other people's maps and scenarios, which are kept outside the repository."""

    def __truediv__(self, name):
        if not (SHARED_DATA / Path(name).parts[0]).exists():
            pytest.skip(f"{name} is not in $PUBLIC_DATA: see docs/public_data.md")
        return SHARED_DATA / name


@pytest.fixture(scope="session")
def shared_data():
    return PublicData()
