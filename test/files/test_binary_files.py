"""A file that is no text is named for what it is, by every reader."""

import contextlib
import gzip
import pickle
import sqlite3
import zipfile

import numpy as np
import pytest
from PIL import Image

import collision_checker as cc
from collision_checker.io.parameters import read_sections
from collision_checker.io.path_files import read_path


def database(file):
    with contextlib.closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE TABLE messages (id)")


def workbook(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "")


def array(file):
    with file.open("wb") as stream:
        np.save(stream, np.zeros((3, 3)))


def bag_folder(file):
    file.mkdir()
    (file / "metadata.yaml").touch()


KINDS = {
    "MCAP.* replay": lambda file: file.write_bytes(b"\x89MCAP0\r\n\1"),
    "ROS 1 bag.* rosbags-convert": lambda file: file.write_bytes(b"#ROSBAG V2.0\n"),
    "SQLite.* replay": database,
    "rosbag's folder.* replay": bag_folder,
    "xlsx.* CSV": workbook,
    "NumPy.*savetxt": array,
    "pickle": lambda file: file.write_bytes(pickle.dumps([(0, 0)])),
    "compressed": lambda file: file.write_bytes(gzip.compress(b"0,0\n")),
    "image.* YAML": lambda file: Image.new("L", (2, 2), 254).save(file, "PPM"),
    "an image": lambda file: Image.new("L", (2, 2)).save(file, "PNG"),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["input", "input.yaml", "input.json"])
def test_it_is_named_with_what_to_do(tmp_path, kind, name):
    KINDS[kind](tmp_path / name)
    for read in (read_path, cc.load_scene, read_sections):
        with pytest.raises(ValueError, match=f"{name}: it is .*{kind}"):
            read(tmp_path / name)


def test_only_utf_16_is_to_be_saved_as_utf_8(read):
    with pytest.raises(ValueError, match="UTF-16; save it as UTF-8"):
        read("0,0\n".encode("utf-16"))
    with pytest.raises(ValueError, match="it is binary") as caught:
        read(np.arange(6.0).tobytes())
    assert "save it as UTF-8" not in str(caught.value)
