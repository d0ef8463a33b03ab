"""Open a file that should be text. If it is something else, say what, and what to do."""

import io
import re
from pathlib import Path

MAX_WHOLE_BYTES = 100_000_000
"""Of YAML and echoes, which take many times their size to parse."""

_BAG = "play it with collision-checker replay, or save a plan with ros2 topic echo --once --full-length"
_AS_CSV = "save a path from it as CSV"
_KINDS = {
    rb"\x89MCAP": f"a rosbag in MCAP; {_BAG}",
    rb"SQLite format 3\0": f"an SQLite database; if it is a rosbag, {_BAG}",
    rb"#ROSBAG V": "a ROS 1 bag; convert it with rosbags-convert and play it with collision-checker replay",
    rb"PK\x03\x04": f"a ZIP archive, as .xlsx, .ods and .npz files are; unpack it, or {_AS_CSV}",
    rb"\xd0\xcf\x11\xe0": f"an Office document, such as .xls; {_AS_CSV}",
    rb"\x93NUMPY": f"a NumPy array; {_AS_CSV}, with numpy.savetxt",
    rb"\x80[\x02-\x05]": f"a Python pickle; {_AS_CSV}",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file; {_AS_CSV}",
    rb"\x89HDF": f"an HDF5 file; {_AS_CSV}",
    rb"PAR1\x15": f"a Parquet table; {_AS_CSV}",
    rb"%PDF-": f"a PDF document; {_AS_CSV}",
    rb"\0\0\x27\x0a": "a shapefile; export it as GeoJSON, in metres",
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY": "compressed; unpack it first",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|P[56]\n(#.*\n)*\d+ \d+\n\d+\n": (
        "an image; for obstacles, expected a map's YAML file, which names its image"
    ),
}


def open_text(file: Path) -> io.BufferedReader:
    """Undecoded, since YAML and JSON have their own rules for that. A pipe will do."""
    if (file / "metadata.yaml").is_file():
        raise ValueError(f"it is a rosbag's folder; {_BAG}")
    stream = file.open("rb")
    start = stream.peek()
    for magic, kind in _KINDS.items():
        if re.match(magic, start):
            stream.close()
            raise ValueError(f"it is {kind}")
    return stream


def read_whole(file: Path) -> bytes:
    with open_text(file) as stream:
        check_whole_size(file.stat().st_size)
        return stream.read()


def check_whole_size(size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise ValueError(
            f"it is larger than the limit of {MAX_WHOLE_BYTES // 10**6} MB for YAML and echoes; "
            "a path that long can be given as a table"
        )
