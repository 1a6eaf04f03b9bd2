"""Reading text however it was saved, and writing files so that a crash loses nothing."""

import codecs
import os
import secrets
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

__all__ = ["MAX_INPUT_BYTES", "StrPath", "decode_text", "read_input", "read_text", "write_atomically"]

StrPath: TypeAlias = str | os.PathLike[str]
MAX_INPUT_BYTES = 1 << 20


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark. Lines end in a line feed.

    >>> decode_text("1\\r\\n2".encode("utf-16"))
    '1\\n2'
    """
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif data.count(0) > len(data) // 4:  # unmarked UTF-16: the zero half of each ASCII character shows the order
        encodings = ["utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    raise ValueError("the file is not text")


def read_text(path: StrPath, limit: int = MAX_INPUT_BYTES) -> str:
    """Read and decode a text file, refusing one of more than `limit` bytes without reading the rest."""
    with Path(path).open("rb") as file:
        return _read(file, os.fspath(path), limit)


def read_input(path: StrPath) -> str:
    """Like `read_text`, for a file named on a command line, where - is standard input."""
    if os.fspath(path) != "-":
        return read_text(path)
    if not sys.stdin:
        raise ValueError("standard input is closed")
    return _read(sys.stdin.buffer, "standard input", MAX_INPUT_BYTES)


def _read(file: BinaryIO, name: str, limit: int) -> str:
    if len(data := file.read(limit + 1)) > limit:
        raise ValueError(f"{name} is over the limit of {limit / 2**20:g} MiB")
    try:
        return decode_text(data)
    except ValueError:
        raise ValueError(f"{name} is not a text file") from None


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace a file in one step, so that it holds either its old content or all of the new. It keeps its mode."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if Path(path).is_char_device() or Path(path).is_fifo():  # /dev/stdout and its like must not be replaced
        Path(path).write_bytes(data)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.name[:64]}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(OSError):  # there may be no old file, or a file system without permissions
                shutil.copymode(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()
