import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import luffa
from luffa import Variant, backend, spec
from luffa.cli import main
from luffa.evaluation import rivals

ABC = "f29311b87e9e40de7699be23fbeb5a47cb16ea4f5556d47ca40c12ad764a73bd"
SHA_ABC = hashlib.sha256(b"abc").hexdigest()
NAMES = ["plain", " lead and trail ", "*star", "back\\slash", "new\nline", "car\rriage", "a) = b", "é", "-x"]
NAMES += [os.fsdecode(b"\xff\xfe")] * (sys.platform == "linux")


def is_gnu_9():
    tool = shutil.which("sha256sum")
    return tool and "coreutils) 9" in subprocess.run([tool, "--version"], capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        Path(name).write_bytes(b"abc")
    Path("folder").mkdir()


@pytest.fixture
def run(capsysbinary, monkeypatch):
    def run(*arguments, stdin=b"abc"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        return main(["hash", *arguments]), *capsysbinary.readouterr()

    return run


def real(*arguments, stdin=b"abc"):
    """Run sha256sum, translating between its digest of "abc" and ours."""
    stdin = stdin.replace(ABC.encode(), SHA_ABC.encode()).replace(ABC.upper().encode(), SHA_ABC.upper().encode())
    command, stdin = ["sha256sum", *arguments], stdin.replace(b"LUFFA", b"SHA")
    done = subprocess.run(command, input=stdin, capture_output=True, env={**os.environ, "LC_ALL": "C"})
    out = done.stdout.replace(SHA_ABC.encode(), ABC.encode()).replace(b"SHA", b"LUFFA")
    return done.returncode, out, done.stderr.replace(b"sha256sum", b"luffa").replace(b" SHA256", b"")


like_sha256sum = pytest.mark.skipif(not is_gnu_9(), reason="needs GNU sha256sum 9")


@like_sha256sum
@pytest.mark.parametrize("flags", [[], ["-b"], ["-t"], ["--tag"], ["-z"], ["--tag", "-z"]])
def test_output_is_that_of_sha256sum(run, flags):
    assert run(*flags, "--", *NAMES, "-") == real(*flags, "--", *NAMES, "-")
    assert run(*flags) == real(*flags)


LISTS = {
    "good": f"{ABC}  plain\n{ABC.upper()} *plain\r\n\n# note\n  {ABC}  *star\nLUFFA256 (a) = b) = {ABC}",
    "one space": f"{ABC} plain\n",
    "wrong": f"{ABC}  plain\n{'0' * 64}  plain\n{'1' * 64}  plain\n",
    "missing": f"{ABC}  gone\n{ABC}  plain\n",
    "all missing": f"{ABC}  gone\n",
    "folder": f"{ABC}  folder\n",
    "malformed": f"{ABC}  plain\nnonsense\n{ABC[1:]}  plain\n\\{ABC}  bad\\escape\n{ABC}  -\nMD5 (plain) = {ABC}\n",
    "escaped": f"\\{ABC}  new\\nline\n",
}


@like_sha256sum
@pytest.mark.parametrize("flag", ["-c", "--quiet", "--status", "--strict", "-w", "--ignore-missing"])
def test_checking_is_that_of_sha256sum(run, flag):
    for name, text in LISTS.items():
        assert run("-c", flag, stdin=text.encode()) == real("-c", flag, stdin=text.encode()), name


@pytest.mark.parametrize("flags", [[], ["-b", "-a", "512"], ["--tag", "-a", "224"]])
def test_checks_its_own_output_at_any_size(run, flags):
    Path("sums").write_bytes(run(*flags, "--", *NAMES)[1])
    status, out, err = run("--check", "--strict", "sums")
    assert (status, out.count(b": OK\n"), err) == (0, len(NAMES), b"")
    Path("new\nline").write_bytes(b"abd")
    assert run("-c", "--quiet", "sums")[:2] == (1, b"\\new\\nline: FAILED\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_lists_saved_on_windows(run, encoding):
    assert run("-c", stdin=f"{ABC}  é\r\n".encode(encoding)) == (0, "é: OK\n".encode(), b"")


def test_variants_and_rivals(run):
    assert (
        run("--v1", "--steps", "3", "-a", "384")[1][:96].decode() == spec.digest(b"abc", 384, None, Variant(1, 3)).hex()
    )
    line = run("--algorithm", "Fugue", "-a", "512", "--tag")[1]
    assert line.decode() == f"FUGUE512 (-) = {rivals.digest('fugue512', b'abc').hex()}\n"


def test_goes_on_after_an_unreadable_file(run):
    status, out, err = run("no\nsuch", "folder", "plain")
    assert (status, out.decode()) == (2, f"{ABC}  plain\n")
    assert err == b"luffa: 'no\\nsuch': No such file or directory\nluffa: folder: Is a directory\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-a 100", "224 or 256 or 384 or 512"),
        ("--algorithm luffa512 -a 256", "must be 512"),
        ("--algorithm md5", "unknown algorithm"),
        ("--algorithm bmw --v1", "no variants"),
        ("--quiet", "only with --check"),
        ("-c --tag", "no meaning"),
        ("-c gone", "No such file"),
        ("-c plain", "no properly formatted"),
        ("--steps 0", "steps"),
    ],
)
def test_bad_input(run, arguments, cause):
    status, out, err = run(*arguments.split())
    assert (status, out) == (2, b"")
    assert re.fullmatch(f"luffa: .*{cause}.*\n", err.decode())


@pytest.mark.skipif(backend.current() == "numpy", reason="needs the C build")
def test_constant_memory(run):
    Path("big").write_bytes(data := b"x" * (16 << 20))
    run("plain")
    tracemalloc.start()
    try:
        hashed, checked = run("big"), run("-c", "big")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (hashed[1][:64].decode(), checked[0]) == (luffa.digest(data).hex(), 2)
    assert peak < 2 << 20


def test_loads_nothing_heavy():
    code = "import sys, luffa.cli; luffa.cli.main(['hash', 'plain']); print({'numpy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{ABC}  plain\nset()\n"


@pytest.mark.parametrize("flags", ["-b", "-t", "--tag -z", "-a384 --algorithm fugue", "-cw", "-c --quiet --strict"])
def test_variant_flags_leave_the_others_as_they_are(run, flags):
    listed = LISTS["malformed"].encode()
    assert run(*flags.split(), "--steps", "8", stdin=listed) == run(*flags.split(), stdin=listed)
