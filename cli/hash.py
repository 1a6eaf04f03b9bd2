"""`luffa hash`, which follows sha256sum."""

import errno
import io
import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, NamedTuple

import typer

from luffa import Variant
from luffa.cli import _checksums
from luffa.cli._options import variant_options
from luffa.evaluation.algorithms import HashFunction, by_name

app = typer.Typer()

_READ_BYTES = 1 << 18
_FAILED, _BAD_INPUT = 1, 2
_WARNINGS = {
    "malformed": ("line is improperly formatted", "lines are improperly formatted"),
    "unreadable": ("listed file could not be read", "listed files could not be read"),
    "different": ("computed checksum did NOT match", "computed checksums did NOT match"),
}


class _Checking(NamedTuple):
    ignore_missing: bool
    quiet: bool
    status: bool
    strict: bool
    warn: bool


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


def _print_digests(names: Iterable[bytes], function: HashFunction, binary: bool, tag: bool, zero: bool) -> int:
    status = 0
    for name in names:
        try:
            digest = _hexdigest(name, function)
        except OSError as error:
            _complain(name, error.strerror)
            status = _BAD_INPUT
        else:
            _write(_checksums.format_line(_checksums.Entry(name, digest, function.name * tag), binary, zero))
    return status


def _verify(entry: _checksums.Entry, function: HashFunction, options: _Checking) -> str:
    try:
        outcome = "same" if _hexdigest(entry.name, function) == entry.digest else "different"
    except OSError as error:
        if options.ignore_missing and isinstance(error, FileNotFoundError):
            return "skipped"
        _complain(entry.name, error.strerror)
        outcome = "unreadable"
    if not options.status and not (options.quiet and outcome == "same"):
        name = b"".join(_checksums.escape(entry.name)) if b"\n" in entry.name else entry.name
        _write(name + {"same": b": OK\n", "different": b": FAILED\n"}.get(outcome, b": FAILED open or read\n"))
    return outcome


def _check_list(name: bytes, functions: Iterable[HashFunction], options: _Checking) -> int:
    by_length = {2 * function.new().digest_size: function for function in functions}
    shown, counts = b"standard input" if name == b"-" else name, Counter[str]()
    with _open(name) as file:
        for number, line in _checksums.lines(file):
            entry = _checksums.parse_line(line)
            function = by_length.get(len(entry.digest)) if entry else None
            if entry and function and entry.tag in ("", function.name) and not name == entry.name == b"-":
                counts[_verify(entry, function, options)] += 1
                continue
            counts["malformed"] += 1
            if options.warn and not options.status:
                _complain(shown, f"{number}: improperly formatted checksum line")
    if counts.total() == counts["malformed"]:
        _complain(shown, "no properly formatted checksum lines found")
        return _BAD_INPUT
    if not options.status:
        for outcome, texts in _WARNINGS.items():
            if count := counts[outcome]:
                print(f"luffa: WARNING: {count} {texts[count > 1]}", file=sys.stderr)
        if options.ignore_missing and not counts["same"]:
            _complain(shown, "no file was verified")
    failed = counts["different"] or counts["unreadable"] or not counts["same"]
    return _FAILED if failed or (options.strict and counts["malformed"]) else 0


def _check_lists(names: Iterable[bytes], functions: Iterable[HashFunction], options: _Checking) -> int:
    status = 0
    for name in names:
        try:
            status = max(status, _check_list(name, functions, options))
        except BrokenPipeError:
            raise
        except OSError as error:
            _complain(name, error.strerror)
            status = _BAD_INPUT
    return status


def _refuse(flags: dict[str, bool], reason: str) -> None:
    for flag, given in flags.items():
        if given:
            raise ValueError(f"--{flag.replace('_', '-')} {reason}")


@app.command("hash")
@variant_options()
def hash_files(
    variant: Variant,
    files: Annotated[list[str] | None, typer.Argument(help="Files; none, or -, means standard input.")] = None,
    bits: Annotated[
        int | None, typer.Option("-a", "--bits", help="Digest size: 224, 256 (default), 384 or 512.")
    ] = None,
    algorithm: Annotated[str, typer.Option(metavar="NAME", help="luffa, fugue, keccak or bmw.")] = "luffa",
    check: Annotated[bool, typer.Option("-c", "--check", help="Read checksums from the files and check them.")] = False,
    binary: Annotated[bool, typer.Option("-b", "--binary", help="Mark each name with *.")] = False,
    text: Annotated[bool, typer.Option("-t", "--text", help="Do not mark names; the default.")] = False,
    tag: Annotated[bool, typer.Option("--tag", help="Write BSD-style lines.")] = False,
    zero: Annotated[bool, typer.Option("-z", "--zero", help="End lines with NUL, and escape no names.")] = False,
    ignore_missing: Annotated[bool, typer.Option("--ignore-missing", help="Check: pass over missing files.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Check: do not print OK.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Check: let the exit status tell.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Check: fail on malformed lines.")] = False,
    warn: Annotated[bool, typer.Option("-w", "--warn", help="Check: name malformed lines.")] = False,
) -> None:
    """Print or check digests, as sha256sum does."""
    names, functions = [os.fsencode(name) for name in files or ["-"]], by_name(algorithm, variant)
    if bits is not None:
        if bits not in functions:
            raise ValueError(f"the digest size of {algorithm} must be {' or '.join(map(str, functions))}, not {bits}")
        functions = {bits: functions[bits]}
    options = _Checking(ignore_missing, quiet, status, strict, warn)
    if check:
        _refuse({"binary": binary, "text": text, "tag": tag, "zero": zero}, "has no meaning with --check")
        raise typer.Exit(_check_lists(names, functions.values(), options))
    _refuse(options._asdict(), "has a meaning only with --check")
    _refuse({"text": text and (tag or binary)}, "does not go with --tag or --binary")
    raise typer.Exit(_print_digests(names, functions.get(256) or functions[max(functions)], binary, tag, zero))
