"""The lines that sha256sum and its kin write and read. Names are bytes, as the file system has them."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

_ESCAPES = {b"\\": b"\\\\", b"\n": b"\\n", b"\r": b"\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_LONGEST_LINE = 1 << 16  # far beyond any path
_PLAIN = re.compile(rb"[ \t]*(?P<escaped>\\?)(?P<digest>[0-9a-fA-F]+)[ \t][ *]?(?P<name>[^\0]+)")
_TAGGED = re.compile(
    rb"[ \t]*(?P<escaped>\\?)(?P<tag>\w+) ?\((?P<name>[^\0]*)\)[ \t]*=[ \t]*(?P<digest>[0-9a-fA-F]+)[ \t]*"
)


class Entry(NamedTuple):
    """A file and its digest in lower-case hex. `tag` is the algorithm's name, where the line gives one."""

    name: bytes
    digest: str
    tag: str = ""


def escape(name: bytes) -> tuple[bytes, bytes]:
    """Return what must start the line, a backslash if anything was escaped, and the name as it is written."""
    escaped = re.sub(rb"[\\\n\r]", lambda found: _ESCAPES[found[0]], name)
    return b"\\" * (escaped != name), escaped


def format_line(entry: Entry, binary: bool, zero: bool) -> bytes:
    """Write one line. With `zero` it ends in a NUL, and nothing needs escaping."""
    (mark, name), digest = (b"", entry.name) if zero else escape(entry.name), entry.digest.encode()
    if entry.tag:
        body = b"%s (%s) = %s" % (entry.tag.upper().encode(), name, digest)
    else:
        body = digest + (b" *" if binary else b"  ") + name
    return mark + body + (b"\0" if zero else b"\n")


def parse_line(line: bytes) -> Entry | None:
    """Read either form of line, or return None."""
    if not (found := _PLAIN.fullmatch(line) or _TAGGED.fullmatch(line)):
        return None
    name = found["name"]
    if found["escaped"]:
        try:
            name = re.sub(rb"\\.?", lambda escaped: _UNESCAPES[escaped[0]], name)
        except KeyError:
            return None
    return Entry(name, found["digest"].decode().lower(), found.groupdict().get("tag", b"").decode().lower())


def lines(file: io.BufferedReader) -> Iterator[tuple[int, bytes]]:
    """Yield the numbered lines that are neither empty nor comments, in constant memory."""
    start = file.peek(4)[:4]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or (start.count(0) >= 2 and any(start)):
        from luffa.lab.files import decode_text

        # Windows' shells save UTF-16. Such a list is read whole.
        file = io.BufferedReader(io.BytesIO(os.fsencode(decode_text(file.read(1 << 26)))))
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        if len(rest := line) == _LONGEST_LINE:
            while rest and not rest.endswith(b"\n"):
                rest = file.readline(_LONGEST_LINE)
            line = line[:1]
        line = line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")
        if line and not line.startswith(b"#"):
            yield number, line
