import pytest

import luffa
from luffa import Variant, backend, spec
from luffa.evaluation import kat, rivals


def record(bit_length, bits=256, variant=luffa.variant.LUFFA):
    message = bytes(range(200, 200 + max((bit_length + 7) // 8, 1)))
    digest = spec.digest(message, bits, bit_length, variant)
    return f"Len = {bit_length}\nMsg = {message.hex().upper()}\nMD = {digest.hex().upper()}\n\n"


GOOD = "# ShortMsgKAT_256.txt\n[L = 32]\n\n" + "".join(map(record, (0, 5, 257)))


@pytest.fixture
def check(cli, tmp_path):
    def check(text, *flags, encoding="utf-8"):
        (tmp_path / "kat.txt").write_bytes(text.encode(encoding))
        return cli("kat", tmp_path / "kat.txt", "--json", *flags)

    return check


def counts(finished):
    return finished.status, finished.json["passed"], finished.json["failed"]


def test_sizes_come_from_the_file(check, every_backend):
    assert counts(check("".join(record(9, bits) for bits in spec.WIDTHS))) == (0, 4, 0)


def test_a_wrong_answer_is_named_by_its_line(check, tmp_path):
    finished = check(GOOD.replace("Len = 5", "Len = 6"))
    assert counts(finished) == (1, 2, 1)
    assert finished.json["mismatches"][0]["line"] == 10
    assert spec.digest(b"\xc8", bit_length=6).hex() in str(kat.check(tmp_path / "kat.txt"))


def test_variants_and_rivals(check):
    v1 = record(8, variant=Variant(1))
    assert (counts(check(v1, "--v1")), counts(check(v1))) == ((0, 1, 0), (1, 0, 1))
    fugue = f"Len = 0\nMsg = 00\nMD = {rivals.digest('fugue384', b'').hex()}"
    assert counts(check(fugue, "--algorithm", "fugue")) == (0, 1, 0)
    check(fugue, "--algorithm", "fugue256").assert_refused("MD has 384 bits")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_however_it_was_saved(check, encoding):
    text = "A title\n" + GOOD.lower().replace(" = ", "=\t").replace("d0d1", "d0\n  d1").replace("\n", " \r\n")
    assert counts(check(text, encoding=encoding)) == (0, 3, 0)


@pytest.mark.skipif(backend.current() == "numpy", reason="needs the C build")
def test_repeated_texts_and_monte_carlo(check):
    text = f"Repeat = 400001\nText = a#c\nMD = {luffa.digest(b'a#c' * 400001).hex()}\n\nSeed = {'5a' * 128}\n"
    message = b"\x5a" * 128
    for j in range(2):
        for _ in range(1000):
            message = luffa.digest(message) + message[:96]
        text += f"\nj = {j}\nMD = {message[:32].hex()}\n"
    assert counts(check(text)) == (0, 3, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no known answers"),
        (GOOD + "Len = 8\nMsg = 00", "last record has no MD"),
        (GOOD + "Len = 8\nLen = 9", "line 17: the record before"),
        (GOOD + "oops", "line 16"),
        (GOOD[:-4], "MD has 248 bits"),
        (GOOD.replace("Len = 5", "Len = 50"), "does not fit"),
        (GOOD.replace("Len = 5", "Len = -5"), "Len must be a count"),
        (GOOD.replace("Msg = C8\n", "Msg = CG\n"), "hex digits"),
        ("j = 0\nMD = 00", "after a Seed"),
        (f"Repeat = {10**12}\nText = a\nMD = 00", "limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_files(check, text, cause):
    check(text).assert_refused(cause)
