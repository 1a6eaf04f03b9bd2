"""Known-answer files in the format of NIST's SHA-3 competition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from luffa import backend
from luffa.evaluation.algorithms import HashFunction, by_name
from luffa.lab.files import StrPath, read_text
from luffa.lab.progress import track
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant

__all__ = ["Answer", "KatResult", "Mismatch", "check", "parse"]

_MAX_FILE_BYTES = 64 << 20
_MAX_REPEATED_BYTES = 1 << 36
_MONTE_CARLO_HASHES = 1000
_SHOWN = 5
_FIELD = re.compile(r"(len|msg|md|repeat|text|seed|j)\s*[=:]\s*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    """One record, whose digest is on `line`.

    The message is the first `bit_length` bits of `message`, or all of it `repeat` times. A `monte_carlo` record goes on
    from the one before it, or starts from `message` if it has one.
    """

    line: int
    digest: bytes
    message: bytes
    bit_length: int | None = None
    repeat: int = 1
    monte_carlo: bool = False


@dataclass(frozen=True)
class Mismatch:
    """A record whose digest came out otherwise."""

    line: int
    expected: bytes
    computed: bytes


@dataclass(frozen=True, kw_only=True)
class KatResult(Result):
    """How many known answers passed, and which did not."""

    algorithm: str
    backend: str
    passed: int
    failed: int
    mismatches: tuple[Mismatch, ...]

    def tables(self) -> Sequence[Table]:
        """Return the counts, and the first few mismatches."""
        counts = {"back end": self.backend, "passed": self.passed, "failed": self.failed}
        rows = [(wrong.line, wrong.expected, wrong.computed) for wrong in self.mismatches[:_SHOWN]]
        note = f"and {self.failed - _SHOWN} more" if self.failed > _SHOWN else ""
        wrong = [Table("Mismatches", ("line", "expected", "computed"), rows, note)] if rows else []
        return [Table.facts(f"Known answers of {self.algorithm}", counts), *wrong]


def _fields(text: str) -> list[tuple[int, str, str]]:
    """Return each field's line, lower-case name and value. Hex may go on over further lines."""
    fields: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate((line.strip("\ufeff").strip() for line in text.split("\n")), 1):
        if field := _FIELD.fullmatch(line):
            name = field[1].lower()
            fields.append((number, name, [field[2] if name == "text" else field[2].partition("#")[0]]))
        elif fields and fields[-1][1] in ("msg", "md", "seed") and re.fullmatch(r"[0-9a-fA-F\s]+", line):
            fields[-1][2].append(line)
        elif fields and line and line[0] not in "#[":  # before the first field, anything may stand as a title
            raise ValueError(f"line {number}: expected Len, Msg or MD, not {line[:40]!r}")
    return [(number, name, "".join(parts).strip()) for number, name, parts in fields]


def _hex(name: str, value: str) -> bytes:
    try:
        return bytes.fromhex(value.lower().removeprefix("0x"))
    except ValueError:
        raise ValueError(f"{name} must be pairs of hex digits") from None


def _count(name: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 18:
        raise ValueError(f"{name} must be a count, not {value[:40]!r}")
    return int(value)


def _answer(line: int, record: dict[str, str], chained: bool) -> Answer:
    digest = _hex("MD", record.pop("md"))
    if record.keys() == {"len", "msg"}:
        message, bit_length = _hex("Msg", record["msg"]), _count("Len", record["len"])
        if len(message) != (bit_length + 7) // 8 and (bit_length, len(message)) != (0, 1):
            raise ValueError(f"Len = {bit_length} does not fit a Msg of {len(message)} bytes")
        return Answer(line, digest, message, bit_length)
    if record.keys() == {"repeat", "text"}:
        message, repeat = record["text"].encode(), _count("Repeat", record["repeat"])
        if len(message) * repeat > _MAX_REPEATED_BYTES:
            raise ValueError(f"the repeated text is over the limit of {_MAX_REPEATED_BYTES >> 30} GiB")
        return Answer(line, digest, message, repeat=repeat if message else 1)
    if record.keys() == {"seed", "j"} and len(seed := _hex("Seed", record["seed"])) == 128:
        return Answer(line, digest, seed, monte_carlo=True)
    if record.keys() == {"j"} and chained:
        return Answer(line, digest, b"", monte_carlo=True)
    raise ValueError("MD must follow Len and Msg, or Repeat and Text, or j after a Seed of 128 bytes")


def parse(text: str) -> list[Answer]:
    r"""Read short- and long-message records (Len, Msg, MD), extremely long ones (Repeat, Text) and Monte Carlo ones.

    >>> parse("# a title\nLen = 2\nMsg = C0\nMD = 802D")
    [Answer(line=4, digest=b'\x80-', message=b'\xc0', bit_length=2, repeat=1, monte_carlo=False)]
    """
    answers: list[Answer] = []
    record: dict[str, str] = {}
    for line, name, value in _fields(text):
        if name in record:
            raise ValueError(f"line {line}: the record before this line has no MD")
        record[name] = value
        if name == "md":
            try:
                answers.append(_answer(line, record, bool(answers) and answers[-1].monte_carlo))
            except ValueError as error:
                raise ValueError(f"the record that ends on line {line}: {error}") from None
            record = {}
    if record:
        raise ValueError("the last record has no MD")
    if not answers:
        raise ValueError("no known answers found: expected lines such as Len = 8, Msg = CC and MD = E47D…")
    return answers


def _computed(function: HashFunction, answers: Sequence[Answer]) -> Iterator[bytes]:
    chain = b""
    for answer in track(answers, "known answers"):
        if answer.monte_carlo:
            chain = answer.message or chain
            for _ in range(_MONTE_CARLO_HASHES):  # each digest goes in front of the message, which keeps its length
                digest = function.digest(chain)
                chain = (digest + chain)[: len(chain)]
            yield digest
        elif answer.repeat == 1:
            yield function.digest(answer.message, bit_length=answer.bit_length)
        else:
            stream, at_once = function.new(), (1 << 20) // len(answer.message) + 1
            for done in track(range(0, answer.repeat, at_once), "a repeated text"):
                stream.update(answer.message * min(at_once, answer.repeat - done))
            yield stream.digest()


def check(path: StrPath, algorithm: str = "luffa", variant: Variant = LUFFA) -> KatResult:
    r"""Check every record of a file, on the back end in use. The digest size comes from the file.

    >>> from pathlib import Path
    >>> digest = "14B20CB4CC4C4BE3D472262F69F43AA87BBDE60F42DB8ABE6A39C2B1"
    >>> _ = Path("kat.txt").write_text(f"Len = 1\nMsg = 00\nMD = {digest}")
    >>> result = check("kat.txt")
    >>> result.algorithm, result.passed, result.failed
    ('luffa224', 1, 0)
    """
    functions = {function.new().digest_size: function for function in by_name(algorithm, variant).values()}
    text = read_text(path, _MAX_FILE_BYTES)
    try:
        answers = parse(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    groups: dict[int, list[Answer]] = {}
    for answer in answers:
        if (size := len(answer.digest)) not in functions:
            sizes = " or ".join(str(8 * known) for known in functions)
            raise ValueError(f"{path}: line {answer.line}: MD has {8 * size} bits, and {algorithm} gives {sizes}")
        groups.setdefault(size, []).append(answer)
    mismatches = tuple(
        Mismatch(answer.line, answer.digest, digest)
        for size, group in groups.items()
        for answer, digest in zip(group, _computed(functions[size], group), strict=True)
        if digest != answer.digest
    )
    names = ", ".join(functions[size].name for size in groups)
    return KatResult(
        algorithm=names,
        backend=backend.current(),
        passed=len(answers) - len(mismatches),
        failed=len(mismatches),
        mismatches=mismatches,
        evidence=Evidence.PROVED,
        variant=variant if names.startswith("luffa") else None,
    )
