"""The messages in a bag's file that was not closed, or is not all there. rosbags refuses such a file."""

import contextlib
import io
import os
import shutil
import sqlite3
import struct
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from lz4.frame import LZ4FrameDecompressor

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECOMPRESSORS = {"lz4": LZ4FrameDecompressor, "zstd": zstd.ZstdDecompressor}
_MCAP_MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 3, 4, 5, 6
"""MCAP's kinds of record."""

_PAGE_OF_ROWS = 13
"""The first byte of a leaf of one of SQLite's tables."""

_MESSAGES = "SELECT id, topic_id, timestamp, data FROM messages"


class Message(NamedTuple):
    topic: str
    type: str
    time: int
    data: bytes


def mcap_messages(file: Path) -> Iterator[Message]:
    """In the order of the file, up to the first record that is not whole."""
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with file.open("rb") as stream, contextlib.suppress(struct.error, LookupError, ValueError):
        if stream.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return
        for kind, record in _records(stream, file.stat().st_size):
            if kind == _SCHEMA:
                types[struct.unpack_from("<H", record)[0]] = _text(record, 2)
            elif kind == _CHANNEL:
                number, schema = struct.unpack_from("<HH", record)
                channels[number] = _text(record, 4), types.get(schema, "")
            elif kind == _MESSAGE:
                number, _, time = struct.unpack_from("<HIQ", record)
                yield Message(*channels[number], time, record[22:])


def _records(stream: IO[bytes], end: int) -> Iterator[tuple[int, bytes]]:
    """With those in a chunk in place of it."""
    while head := stream.read(9):
        kind, size = struct.unpack("<BQ", head)
        record = stream.read(min(size, end))
        if kind == _CHUNK:
            content = _content_of_chunk(record, is_whole=len(record) == size)
            yield from _records(io.BytesIO(content), len(content))
        elif kind and len(record) == size:
            yield kind, record
        else:
            raise ValueError("a damaged record")  # which ends the file too, if it is in a chunk


def _content_of_chunk(record: bytes, is_whole: bool) -> bytes:
    (checksum,), compression = struct.unpack_from("<I", record, 24), _text(record, 28)
    content = record[40 + len(compression) :]
    if compression:
        try:
            content = _DECOMPRESSORS[compression]().decompress(content)
        except Exception as error:
            raise ValueError("a damaged chunk") from error
    if is_whole and checksum not in (0, zlib.crc32(content)):
        raise ValueError("a damaged chunk")
    return content


def _text(record: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<I", record, at)
    return record[at + 4 : at + 4 + length].decode()


def is_database_whole(file: Path) -> bool:
    """SQLite would fill half a page up with zeros, and rosbags does not read a write-ahead log."""
    log = Path(f"{file}-wal")
    return file.stat().st_size % _page_size(file) == 0 and not (log.exists() and log.stat().st_size)


def database_messages(file: Path) -> Iterator[Message]:
    """In the order of the file, which is that of writing, up to the first row that is missing.

    The pages that lead to a table's first rows may be the ones that are lost. So, in a copy of the file, each
    page of rows in turn is put in the place of the table's root, where SQLite reads it.
    """
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(sqlite3.DatabaseError):
        copy, page_size = Path(folder, "bag.db3"), _page_size(file)
        shutil.copyfile(file, copy)
        os.truncate(copy, file.stat().st_size // page_size * page_size)
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(f"{file}-wal", f"{copy}-wal")  # which the first query merges into the copy
        address = copy.as_uri()
        topics = {row[0]: row[1:] for row in _rows(address, "SELECT id, name, type FROM topics")}
        tables = dict(_rows(address, "SELECT name, rootpage FROM sqlite_master"))
        root = (tables.get("messages", 1) - 1) * page_size
        with copy.open("rb") as pages, copy.open("r+b", buffering=0) as target:
            pages.seek(root)
            next_row = 1
            while page := pages.read(page_size):
                if page[0] != _PAGE_OF_ROWS:
                    continue
                target.seek(root)
                target.write(page)
                for row, topic, time, data in _rows(f"{address}?immutable=1", _MESSAGES):
                    if topic in topics and isinstance(data, bytes):  # rather than another table's row
                        if row != next_row:
                            return
                        next_row += 1
                        yield Message(topics[topic][0], topics[topic][1], time, data)


def _rows(address: str, query: str) -> Iterator[Any]:
    with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # which also excuses a file for being too short
        yield from database.execute(query)


def _page_size(file: Path) -> int:
    with file.open("rb") as stream:
        size = int.from_bytes(stream.read(18)[16:], "big")
    return size if size > 1 else 65_536
