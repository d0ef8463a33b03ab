"""Every kind of bag gives its messages, and one that was cut off gives those before the cut."""

import shutil
import sqlite3
import struct

import numpy as np
import pytest

pytest.importorskip("rosbags")

import lz4.frame

from collision_checker.io import InputWarning
from collision_checker.io.bags import open_bag
from collision_checker.io.cut_bags import zstd

from .recording import START, write

pytestmark = pytest.mark.filterwarnings("error")

KINDS = [(storage, how) for storage in ("MCAP", "SQLITE3") for how in ("NONE", "FILE", "MESSAGE")]
every_kind = pytest.mark.parametrize("kind", [*KINDS, ("MCAP", "STORAGE")], ids="-".join)


@pytest.fixture(scope="module")
def messages():
    """3 MB: several of MCAP's chunks, and three levels of SQLite's pages, with some messages over a page."""
    random = np.random.default_rng(0)
    sizes = random.choice([100, 1500, 9000], 2000, p=[0.3, 0.65, 0.05]).tolist()
    return [("/scan" if n % 3 else "/tf", START + n, b"\0\1" + random.bytes(s)) for n, s in enumerate(sizes)]


def read(path, topics=("/scan", "/tf")):
    with open_bag(path) as bag:
        return [(topic, time, data) for topic, _, time, data in bag.messages(topics)]


def storage_file(folder):
    (file,) = (file for file in folder.iterdir() if file.name != "metadata.yaml")
    return file


@every_kind
def test_a_folder_or_its_file_gives_every_message(kind, messages, tmp_path):
    folder = write(tmp_path / "my bag", messages, *kind)
    assert read(folder) == read(storage_file(folder)) == read(folder / "metadata.yaml") == messages
    assert read(folder, ["/tf"]) == messages[::3]
    assert read(folder, []) == []
    (folder / "metadata.yaml").unlink()
    with pytest.warns(InputWarning, match="probably cut off"):
        assert read(folder) == messages


@pytest.mark.parametrize("name", ["run #2", "what?", "100%25"])
def test_a_bags_name_is_no_address(name, messages, tmp_path):
    write(tmp_path / "bag", messages[:9], "SQLITE3").rename(tmp_path / name)
    assert read(tmp_path / name) == messages[:9]


@every_kind
@pytest.mark.parametrize("share", [0.25, 0.9])
def test_a_truncated_file_gives_the_messages_before_the_cut(kind, share, messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages, *kind))
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    before = file.read_bytes()
    with pytest.warns(InputWarning, match="cut off"):
        found = read(file.parent)
    assert found == messages[: len(found)]
    assert len(found) / len(messages) == pytest.approx(share, abs=0.07)
    assert storage_file(file.parent).read_bytes() == before


def test_a_database_that_lacks_its_last_bytes_is_not_filled_with_zeros(messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages[:50], "SQLITE3"))
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.warns(InputWarning, match="cut off"):
        found = read(file)
    assert 40 < len(found) < 50
    assert found == messages[: len(found)]


def test_messages_still_in_the_write_ahead_log_are_read(messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages[:1], "SQLITE3"))
    recorder = sqlite3.connect(file, isolation_level=None)
    recorder.execute("PRAGMA journal_mode = WAL")
    recorder.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)", messages[3][1:])
    killed = shutil.copytree(file.parent, tmp_path / "killed")
    recorder.close()
    with pytest.warns(InputWarning, match="cut off"):
        assert read(killed) == [messages[0], messages[3]]


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["ends", "zeros"])
def test_an_mcap_without_its_summary_gives_every_message(tail, messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages))
    data = file.read_bytes()
    file.write_bytes(data[: struct.unpack("<Q", data[-28:-20])[0]] + tail)
    with pytest.warns(InputWarning, match="2,000 of its messages can be read"):
        assert read(file) == messages


def test_an_mcap_without_an_index_may_be_out_of_order(messages, tmp_path):
    swapped = [messages[1], messages[0], messages[2]]
    file = storage_file(write(tmp_path / "bag", swapped))
    data = file.read_bytes()
    file.write_bytes(data[: struct.unpack("<Q", data[-28:-20])[0]] + data[-37:-28] + bytes(20) + data[-8:])
    assert read(file) == swapped


def test_half_a_chunk_of_lz4_is_read(messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages[:400]))
    data = file.read_bytes()
    chunk = 17 + struct.unpack_from("<Q", data, 9)[0]
    packed = lz4.frame.compress(data[chunk + 49 :][: struct.unpack_from("<Q", data, chunk + 41)[0]])
    record = data[chunk + 9 : chunk + 37] + struct.pack("<I3sQ", 3, b"lz4", len(packed)) + packed
    file.write_bytes(data[: chunk + 1] + struct.pack("<Q", len(record)) + record[: len(record) // 2])
    with pytest.warns(InputWarning, match="cut off"):
        found = read(file)
    assert len(found) > 100
    assert found == messages[: len(found)]


def test_a_damaged_chunk_ends_its_file(messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages, "MCAP", "STORAGE"))
    first, second, rest = file.read_bytes().split(zstd.compress(b"")[:4], 2)
    file.write_bytes(first + zstd.compress(b"")[:4] + second + bytes(4) + rest)
    with pytest.warns(InputWarning, match="damaged"):
        found = read(file)
    assert len(found) > 500
    assert found == messages[: len(found)]


@every_kind
def test_nothing_is_read_past_a_run_of_zeros(kind, messages, tmp_path):
    file = storage_file(write(tmp_path / "bag", messages, *kind))
    data = file.read_bytes()
    for share in (0.4, 0.6, 0.8):
        start = int(share * len(data)) // 4096 * 4096
        file.write_bytes(data[:start] + bytes(32768) + data[start + 32768 :])
        with pytest.warns(InputWarning, match="damaged"), open_bag(file) as bag:
            times = [message.time for message in bag.messages(["/scan", "/tf"])]
        # The zeros may start within the last message, which is why replay checks nothing after it.
        assert times[:-1] == [time for _, time, _ in messages[: len(times) - 1]]
        assert len(times) < len(messages) and not bag.is_whole


def test_split_files_are_read_in_order_up_to_one_that_is_missing_or_damaged(messages, tmp_path):
    folder = write(tmp_path / "bag", messages[:12])
    storage_file(folder).unlink()
    for number in range(12):
        storage_file(write(tmp_path / str(number), [messages[number]])).rename(folder / f"bag_{number}.mcap")
    assert read(folder) == messages[:12]
    (folder / "bag_3.mcap").unlink()
    with pytest.warns(InputWarning) as caught:
        assert read(folder) == messages[:3]
    assert "missing before" in str(caught[0].message) and "3 of its 12 messages" in str(caught[1].message)
    (folder / "bag_2.mcap").write_bytes(b"")
    with pytest.warns(InputWarning):
        assert read(folder) == messages[:2]


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.db3.zstd"])
@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n" * 10_000], ids=["empty", "text"])
def test_a_file_of_something_else_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.warns(InputWarning), pytest.raises(ValueError, match="no message that can be read"):
        read(tmp_path / name)
