"""ROS 2 bags, as bytes: a folder or one of its files, in MCAP or sqlite3, compressed or not."""

import contextlib
import functools
import itertools
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from . import InputWarning
from .cut_bags import Message, database_messages, is_database_whole, mcap_messages, zstd

_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
"""No CDR message starts so. Only metadata.yaml says that messages are compressed, and it may be missing."""


TRANSFORMS = "tf2_msgs/msg/TFMessage"

Weave = Callable[[Iterator[Message]], Iterator[Message]]


class _Part(NamedTuple):
    """One of a bag's files."""

    name: str
    topics: set[tuple[str, str]]  # names and types
    message_count: int
    start: int
    end: int
    read: Callable[[Collection[str]], Iterator[Message]]
    is_whole: bool


class Bag:
    """`topics` has the types of each topic that has messages. Times are nanoseconds, as they were filed.

    Messages end at the first loss, as what was lost may have held a plan or an obstacle that still stands.
    `is_whole` says that there was none, and is final only once they have been read.
    """

    def __init__(self, parts: list[_Part], is_whole: bool) -> None:
        self._parts, self.is_whole = parts, is_whole
        self.start, self.end = min(part.start for part in parts), max(part.end for part in parts)
        self.topics: dict[str, set[str]] = {}
        for name, kind in sorted(topic for part in parts for topic in part.topics):
            self.topics.setdefault(_full_name(name), set()).add(kind)
        self._additions: list[tuple[str, Weave]] = []

    def add(self, topic: str, kind: str, weave: Weave) -> None:
        """Messages that were not recorded. `weave` puts them among the others whenever they are wanted."""
        self.topics.setdefault(topic, set()).add(kind)
        self._additions.append((topic, weave))

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        messages = self._recorded(topics)
        for topic, weave in self._additions:
            if topic in topics:
                messages = weave(messages)
        return messages

    def _recorded(self, topics: Collection[str]) -> Iterator[Message]:
        for part in self._parts:
            names = {name: _full_name(name) for name, _ in part.topics if _full_name(name) in topics}
            try:
                for name, kind, time, data in part.read(names):
                    is_compressed = data.startswith(_ZSTD_MAGIC)
                    yield Message(names[name], kind, time, zstd.decompress(data) if is_compressed else data)
            except Exception as error:  # each storage and compression library has its own
                self.is_whole = False
                _warn(f"{part.name} is damaged, so the rest of the bag is left out: {error}")
                return


def _full_name(topic: str) -> str:
    """A ROS 1 bag may have names with no leading slash, and keeps them when it is converted."""
    return "/" + topic.removeprefix("/")


@functools.cache
def message_types() -> Typestore:
    """The standard ones, which are the same in every distribution."""
    return get_typestore(Stores.ROS2_HUMBLE)


@contextlib.contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Warns of a recording that was cut off. Raises ValueError or OSError if none of it can be read."""
    if path.name == "metadata.yaml":
        path = path.parent
    with contextlib.ExitStack() as stack:
        parts, is_whole = _parts_before_a_loss(_storage_files(path), stack)
        count = sum(part.message_count for part in parts)
        if not count:
            raise ValueError(f"{path}: it holds no message that can be read, or is damaged at its start")
        if path.is_dir():
            is_whole &= _agrees_with_metadata(path, count)
        yield Bag([part for part in parts if part.message_count], is_whole)


def _parts_before_a_loss(files: list[Path], stack: contextlib.ExitStack) -> tuple[list[_Part], bool]:
    """And whether there is none."""
    parts = [_open_part(files[0], stack)]
    for previous, file in itertools.pairwise(files):
        if not parts[-1].is_whole or _skips_a_number(previous, file):
            _warn(f"messages are missing before {file}, so it and later files are left out; replay it alone")
            return parts, False
        parts.append(_open_part(file, stack))
    return parts, parts[-1].is_whole


def _skips_a_number(previous: Path, file: Path) -> bool:
    before, after = (re.search(r"_(\d+)\.(mcap|db3)", each.name) for each in (previous, file))
    return bool(before and after and int(after[1]) > int(before[1]) + 1)


def _storage_files(path: Path) -> list[Path]:
    """In the order of their numbers. Where one is there both plain and compressed, the plain one."""
    path.stat()
    files = sorted(path.iterdir(), reverse=True) if path.is_dir() else [path]
    by_name = {file.name.removesuffix(".zstd"): file for file in files if file.name.endswith(_SUFFIXES)}
    if not by_name:
        hint = ". rosbags-convert makes one of a ROS 1 bag" if path.suffix == ".bag" else ""
        raise ValueError(f"{path}: not a ROS 2 bag, which is a .mcap or .db3 file or a folder of them{hint}")
    return [by_name[name] for name in sorted(by_name, key=lambda name: (len(name), name))]


def _open_part(file: Path, stack: contextlib.ExitStack) -> _Part:
    if file.suffix != ".zstd":
        return _plain_part(str(file), file, stack)
    plain = _scratch_file(file.stem, stack)
    is_whole = _decompress(file, plain)
    part = _plain_part(str(file), plain, stack)
    return part._replace(is_whole=is_whole and part.is_whole)


def _plain_part(name: str, file: Path, stack: contextlib.ExitStack) -> _Part:
    is_mcap = file.suffix == ".mcap"
    with contextlib.suppress(Exception):  # whatever stopped rosbags, the messages may still be there
        if is_mcap or is_database_whole(file):
            if set("#?%") & set(str(file)):  # rosbags makes a URI of a database's name, unescaped
                (link := _scratch_file(file.name, stack)).symlink_to(file.resolve())
                file = link
            reader = stack.enter_context(Reader(file))
            # An MCAP need not have checksums, and rosbags then passes over a run of zeros without a word.
            if not is_mcap or sum(1 for _ in mcap_messages(file)) >= reader.message_count:
                return _whole_part(name, file, reader)
    return _cut_part(name, functools.partial(mcap_messages if is_mcap else database_messages, file))


def _scratch_file(name: str, stack: contextlib.ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory()), "bag" + Path(name).suffix)


def _whole_part(name: str, file: Path, reader: Reader) -> _Part:
    def read(topics: Collection[str]) -> Iterator[Message]:
        if getattr(reader.storage, "chunks", None) == []:
            # An MCAP with no index, as the preset fastwrite leaves. rosbags stops where two are out of order.
            yield from (message for message in mcap_messages(file) if message.topic in topics)
        elif wanted := [connection for connection in reader.connections if connection.topic in topics]:
            for connection, time, data in reader.messages(wanted):
                yield Message(connection.topic, connection.msgtype, time, data)

    topics = {(c.topic, c.msgtype) for c in reader.connections if c.msgcount}
    return _Part(name, topics, reader.message_count, reader.start_time, reader.end_time - 1, read, True)


def _cut_part(name: str, messages: Callable[[], Iterator[Message]]) -> _Part:
    topics, count, start, end = set(), 0, sys.maxsize, 0
    for topic, kind, time, _ in messages():
        topics.add((topic, kind))
        count, start, end = count + 1, min(start, time), max(end, time)
    _warn(f"{name} is cut off or damaged: {count:,} of its messages can be read")

    def read(wanted: Collection[str]) -> Iterator[Message]:
        return (message for message in messages() if message.topic in wanted)

    return _Part(name, topics, count, start, end, read, False)


def _decompress(file: Path, plain: Path) -> bool:
    """As far as it goes. Returns whether that is to the end."""
    with zstd.open(file) as source, plain.open("wb") as target:
        try:
            while block := source.read1(1 << 20):
                target.write(block)
        except (EOFError, zstd.ZstdError) as error:
            _warn(f"{file} is cut off or damaged: {error}")
            return False
    return True


def _agrees_with_metadata(folder: Path, count: int) -> bool:
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        recorded = int(metadata["rosbag2_bagfile_information"]["message_count"])
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        _warn(f"{folder} has no metadata.yaml that can be read, so the recording was probably cut off")
        return False
    if count < recorded:
        _warn(f"{folder} is cut off or lacks a file: {count:,} of its {recorded:,} messages are read")
    return count >= recorded


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
