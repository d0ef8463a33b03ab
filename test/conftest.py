from pathlib import Path

import pytest

from .old_shapely import skip_tests_that_need_shapely_2

skip_tests_that_need_shapely_2()

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Other people's maps and scenarios, which are kept outside the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return SHARED_DATA
