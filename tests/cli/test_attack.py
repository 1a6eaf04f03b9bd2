import pytest

from luffa import Variant, spec
from luffa.notation import parse_block


def digests(record, bits=256, variant=Variant()):  # noqa: B008
    assert record["messages"][0] != record["messages"][1]
    return {
        spec.digest(bytes.fromhex(message), bits, None, variant, list(map(parse_block, iv))).hex()
        for message, iv in zip(record["messages"], record["ivs"], strict=True)
    }


def test_free_start_collision(cli):
    record = cli("attack", "free-start-collision", "-a", 512, "--seed", 4, "--threads", 2, "--json").json
    assert digests(record, 512) == {record["digest"]}


def test_free_start_second_preimage(cli):
    record = cli("attack", "free-start-second-preimage", "--hex", "616263", "--v1", "--json").json
    assert digests(record, variant=Variant(version=1)) == {
        "f1d566a4b469a38ea31717dbb35d1bb9ac184ec2c08ee58c31bfcbc641645526"
    }


@pytest.mark.parametrize(("typed", "target"), [("ab" * 28, "ab" * 28), (" 0xC0FFEE00" * 8, "c0ffee00" * 8)])
def test_free_start_preimage(cli, typed, target):
    record = cli("attack", "free-start-preimage", "--target", typed, "--json").json
    iv = list(map(parse_block, record["iv"]))
    assert spec.digest(bytes.fromhex(record["message"]), len(target) * 4, iv=iv).hex() == target


@pytest.mark.parametrize("flags", [[], ["--semi-free-start"]])
def test_collision(cli, flags):
    record = cli("attack", "collision", "--steps", 1, "--json", *flags).json
    assert digests(record, variant=Variant(steps=1)) == {record["digest"]}
    assert (tuple(map(parse_block, record["ivs"][1])) == spec.IV[:3]) == (not flags)


def test_a_reached_time_limit_is_not_an_error(cli):
    finished = cli("attack", "collision", "--steps", 3, "--time-limit", 0.01)
    assert finished.status == 0
    assert "not found" in finished.out


def test_a_toy_collision_is_a_pair_of_byte_strings(cli):
    record = cli("attack", "tree", "--word-bits", 2, "--steps", 4, "--json").json
    variant = Variant(word_bits=2, steps=4)
    assert {spec.digest(bytes.fromhex(m), variant=variant).hex() for m in record["messages"]} == {record["digest"]}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("injection", "ΔM = 03 cancels ΔH = 0d 08 02"),
        ("collision --steps 1", "the standard one"),
        ("long-message --block-bits 9", "64 = 2^6.0"),
        ("meet-in-the-middle --block-bits 8", "GF(2^4)"),
        ("multicollision -w 4 --block-bits 8", "XOR-only"),
        ("tree -w 6 --injection xor --block-bits 4", "w = 6"),
        ("multicollision --injection luffa", "not found"),
        ("semi-free-start --field-bits 4", "GF(2^4)"),
        ("saturation", "without the blank round  000"),
        ("scaling tree --block-bits 6,9 --trials 2", "0.67 ± 0.00"),
        ("costs -a 512", "2^204.8"),
        ("costs --active 22+8+4+6+16", "2^204\n"),
    ],
)
def test_text_and_json(cli, arguments, expected):
    assert expected in cli("attack", *arguments.split()).out
    assert cli("attack", *arguments.split(), "--json").json["format"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("free-start-preimage --target xyz", "hex digits"),
        ("free-start-collision -a 100", "digest size"),
        ("free-start-collision --threads 0", "threads"),
        ("collision --steps 8", "would need roughly"),
        ("collision --time-limit 0", "time limit"),
        ("tree --block-bits 30", "GB"),
        ("tree --block-bits 40 --insist -w 9", "w must be"),
        ("tree --block-bits 37", "field elements"),
        ("tree --steps 2", "--word-bits"),
        ("tree --word-bits 2 --block-bits 12", "16 bits"),
        ("tree --field-bits 5", "field_bits"),
        ("tree --injection and", "luffa or xor"),
        ("scaling birthday", "no attack is called"),
        ("scaling tree --block-bits 9", "two block sizes"),
        ("scaling tree --block-bits 6,24 --trials 10000", "10000 runs"),
        ("costs --active 1,x", "numbers"),
    ],
)
def test_refusals(cli, arguments, cause):
    cli("attack", *arguments.split()).assert_refused(cause)
