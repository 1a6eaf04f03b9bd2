"""What `luffa hash` does, apart from Typer, which takes longer to load than most files take to hash."""

import errno
import getopt
import io
import os
import shlex
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from luffa.cli import _checksums
from luffa.evaluation.algorithms import HashFunction, by_name
from luffa.variant import LUFFA, Variant

_READ_BYTES = 1 << 18
_FAILED, _BAD_INPUT = 1, 2
_WARNINGS = {
    "malformed": ("line is improperly formatted", "lines are improperly formatted"),
    "unreadable": ("listed file could not be read", "listed files could not be read"),
    "different": ("computed checksum did NOT match", "computed checksums did NOT match"),
}
_SHORT = {"-a": "bits", "-b": "binary", "-c": "check", "-t": "text", "-w": "warn", "-z": "zero"}
_PRINTING = ("binary", "tag", "text", "zero")
_CHECKING = ("ignore-missing", "quiet", "status", "strict", "warn")

_Flags = Collection[str]


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def _complain(name: bytes, message: str | None) -> None:
    text = os.fsdecode(name)
    print(f"luffa: {shlex.quote(text) if text.isprintable() else ascii(text)}: {message}", file=sys.stderr)


def _open(name: bytes) -> AbstractContextManager[io.BufferedReader]:
    if name != b"-":
        return open(name, "rb")  # noqa: PTH123  # pathlib would take "" for "." and drop a final slash
    stdin: Any = sys.stdin
    if stdin is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    return nullcontext(stdin.buffer)


def _hexdigest(name: bytes, function: HashFunction) -> str:
    stream = function.new()
    with _open(name) as file:
        while data := file.read1(_READ_BYTES):
            stream.update(data)
    return stream.hexdigest()


def _print_digests(names: Iterable[bytes], function: HashFunction, flags: _Flags) -> int:
    status = 0
    for name in names:
        try:
            digest = _hexdigest(name, function)
        except OSError as error:
            _complain(name, error.strerror)
            status = _BAD_INPUT
        else:
            entry = _checksums.Entry(name, digest, function.name if "tag" in flags else "")
            _write(_checksums.format_line(entry, "binary" in flags, "zero" in flags))
    return status


def _verify(entry: _checksums.Entry, function: HashFunction, flags: _Flags) -> str:
    try:
        outcome = "same" if _hexdigest(entry.name, function) == entry.digest else "different"
    except OSError as error:
        if "ignore-missing" in flags and isinstance(error, FileNotFoundError):
            return "skipped"
        _complain(entry.name, error.strerror)
        outcome = "unreadable"
    if "status" not in flags and not ("quiet" in flags and outcome == "same"):
        name = b"".join(_checksums.escape(entry.name)) if b"\n" in entry.name else entry.name
        _write(name + {"same": b": OK\n", "different": b": FAILED\n"}.get(outcome, b": FAILED open or read\n"))
    return outcome


def _check_list(name: bytes, functions: Iterable[HashFunction], flags: _Flags) -> int:
    by_length = {2 * function.new().digest_size: function for function in functions}
    shown, counts = b"standard input" if name == b"-" else name, Counter[str]()
    with _open(name) as file:
        for number, line in _checksums.lines(file):
            entry = _checksums.parse_line(line)
            function = by_length.get(len(entry.digest)) if entry else None
            if entry and function and entry.tag in ("", function.name) and not name == entry.name == b"-":
                counts[_verify(entry, function, flags)] += 1
                continue
            counts["malformed"] += 1
            if "warn" in flags and "status" not in flags:
                _complain(shown, f"{number}: improperly formatted checksum line")
    if counts.total() == counts["malformed"]:
        _complain(shown, "no properly formatted checksum lines found")
        return _BAD_INPUT
    if "status" not in flags:
        for outcome, texts in _WARNINGS.items():
            if count := counts[outcome]:
                print(f"luffa: WARNING: {count} {texts[count > 1]}", file=sys.stderr)
        if "ignore-missing" in flags and not counts["same"]:
            _complain(shown, "no file was verified")
    failed = counts["different"] or counts["unreadable"] or not counts["same"]
    return _FAILED if failed or ("strict" in flags and counts["malformed"]) else 0


def _check_lists(names: Iterable[bytes], functions: Iterable[HashFunction], flags: _Flags) -> int:
    status = 0
    for name in names:
        try:
            status = max(status, _check_list(name, functions, flags))
        except BrokenPipeError:
            raise
        except OSError as error:
            _complain(name, error.strerror)
            status = _BAD_INPUT
    return status


def run(files: Sequence[str], flags: _Flags, algorithm: str, bits: int | None, variant: Variant = LUFFA) -> int:
    """Print or check digests, given the long names of the flags that are set, and return the exit status."""
    names, functions = [os.fsencode(name) for name in files or ["-"]], by_name(algorithm, variant)
    if bits is not None:
        if bits not in functions:
            raise ValueError(f"the digest size of {algorithm} must be {' or '.join(map(str, functions))}, not {bits}")
        functions = {bits: functions[bits]}
    for flag in flags:
        if flag in (_PRINTING if "check" in flags else _CHECKING):
            raise ValueError(f"--{flag} has {'no meaning' if 'check' in flags else 'a meaning only'} with --check")
    if "check" in flags:
        return _check_lists(names, functions.values(), flags)
    return _print_digests(names, functions.get(256) or functions[max(functions)], flags)


def quick(arguments: Sequence[str]) -> int | None:
    """Run a command line that has only sha256sum's flags, -a and --algorithm. Return None to leave it to Typer."""
    try:
        pairs, files = getopt.gnu_getopt(
            list(arguments), "a:bctwz", ["algorithm=", "bits=", "check", *_PRINTING, *_CHECKING]
        )
        options = {_SHORT.get(option, option[2:]): value for option, value in pairs}
        bits = int(options["bits"]) if "bits" in options else None
    except (getopt.GetoptError, ValueError):
        return None
    try:
        return run(files, options, options.get("algorithm", "luffa"), bits)
    except BrokenPipeError:  # the reader has all it wants: leave quietly, with nothing to flush at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _FAILED
