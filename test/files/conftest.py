import pytest

from collision_checker.io.path_files import read_path


@pytest.fixture
def read(tmp_path):
    def read(content, name="path.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(tmp_path / name, **options)

    return read
