"""`luffa attack`."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from luffa import Variant, spec
from luffa.analysis import attacks
from luffa.analysis.injection import analyse
from luffa.backend import thread_count
from luffa.cli._options import Bits, Json, Out, Plot, Seed, TimeLimit, runner_options, show, variant_options
from luffa.lab import plots
from luffa.lab.jobs import Runner
from luffa.lab.results import Result

app = typer.Typer()
group = typer.Typer(help="Attack the chaining mode, and find collisions for reduced Luffa.")
app.add_typer(group, name="attack")

Insist = Annotated[bool, typer.Option("--insist", help="Run even if the estimate is over an hour or 4 GB.")]
IsHex = Annotated[bool, typer.Option("--hex", help="The message is in hex.")]
OneThread = Annotated[int | None, typer.Option(callback=thread_count, help="This attack needs only one.")]
Width = Annotated[int, typer.Option("-w", "--width", help="Blocks in the state.")]


def _bytes(name: str, text: str) -> bytes:
    try:
        return bytes.fromhex(re.sub(r"\b0[xX]|[\s,:_]", "", text))
    except ValueError:
        raise ValueError(f"{name} must be pairs of hex digits, not {text!r}") from None


def _message(text: str, is_hex: bool) -> bytes:
    return _bytes("with --hex the message", text) if is_hex else os.fsencode(text)


def _numbers(name: str, text: str | None) -> list[int] | None:
    if text is None:
        return None
    items = re.split(r"[\s,+]+", text.strip("()[] "))
    if not all(map(str.isdecimal, items)):
        raise ValueError(f"{name} takes numbers separated by commas, not {text!r}")
    return list(map(int, items))


@group.command()
def injection(bits: Bits = 256, as_json: Json = False, out: Out = None) -> None:
    """The injection's matrix, inverse and branch number."""
    show(analyse(bits), as_json, out)


@group.command()
@variant_options()
def free_start_collision(
    variant: Variant,
    bits: Bits = 256,
    seed: Seed = 0,
    threads: OneThread = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """A full-size collision under two IVs a few bits apart."""
    show(attacks.free_start_collision(bits, variant, seed), as_json, out)


@group.command()
@variant_options()
def free_start_second_preimage(
    variant: Variant,
    message: Annotated[str, typer.Argument(help="The message, as text.")],
    is_hex: IsHex = False,
    bits: Bits = 256,
    seed: Annotated[int, typer.Option(min=0, help="This attack makes no random choice.")] = 0,
    threads: OneThread = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Another message and IV with a message's digest."""
    show(attacks.free_start_second_preimage(_message(message, is_hex), bits, variant), as_json, out)


@group.command()
@variant_options()
def free_start_preimage(
    variant: Variant,
    target: Annotated[str, typer.Option(metavar="HEX", help="The digest to reach.")],
    message: Annotated[str, typer.Option(help="The message to hash, as text.")] = "",
    is_hex: IsHex = False,
    bits: Annotated[int | None, typer.Option("-a", "--bits", help="224 or 256; by default the target's size.")] = None,
    seed: Seed = 0,
    threads: OneThread = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """An IV that gives any Luffa-224 or -256 digest."""
    found = attacks.free_start_preimage(_bytes("--target", target), bits, variant, _message(message, is_hex), seed)
    show(found, as_json, out)


@group.command()
@variant_options(steps=2)
@runner_options()
def collision(
    variant: Variant,
    runner: Runner,
    semi_free_start: Annotated[bool, typer.Option("--semi-free-start", help="Choose the one IV as well.")] = False,
    bits: Annotated[int, typer.Option("-a", "--bits", help="Digest size: 224 or 256.")] = 256,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    insist: Insist = False,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """A collision for step-reduced Luffa-256 under the real IV."""
    runner = replace(runner, time_limit=time_limit)
    show(attacks.reduced_collision(variant, semi_free_start, bits, seed, runner, insist), as_json, out)


def _add_small(name: str, run: Callable[..., Result], summary: str) -> None:
    toy = "It runs on seeded random permutations, or with --word-bits on our toy Luffa, which needs no seed."

    @group.command(name, short_help=summary, help=f"{summary}\n\n{toy}")
    @variant_options()
    def command(
        variant: Variant,
        block_bits: Annotated[int | None, typer.Option(help="Size of the random permutations; 12 by default.")] = None,
        w: Width = 3,
        injection: Annotated[str | None, typer.Option(help="luffa, or xor (multicollision's default).")] = None,
        field_bits: Annotated[int | None, typer.Option(help="Inject over GF(2^this).")] = None,
        seed: Seed = 0,
        threads: OneThread = None,
        insist: Insist = False,
        as_json: Json = False,
        out: Out = None,
    ) -> None:
        mode = attacks.random_mode(name, 12 if block_bits is None else block_bits, w, seed, injection)
        if variant.word_bits < 32:
            if block_bits not in (None, 8 * variant.word_bits):
                raise ValueError(f"--word-bits {variant.word_bits} makes blocks of {8 * variant.word_bits} bits")
            mode = replace(mode, permutations=attacks.SmallLuffa(variant), field_bits=None)
        elif variant != Variant():
            raise ValueError("random permutations take no variant flags: add --word-bits for a toy Luffa")
        if field_bits is not None:
            mode = replace(mode, field_bits=field_bits)
        show(run(mode, insist=insist), as_json, out)


_add_small("long-message", attacks.long_message_collision, "Small size: the long-message inner collision.")
_add_small("tree", attacks.tree_collision, "Small size: the same with short messages.")
_add_small("meet-in-the-middle", attacks.meet_in_the_middle_collision, "Small size: the collision of fewest queries.")
_add_small("multicollision", attacks.multicollision, "Small size: break the XOR-only injection.")
_add_small("semi-free-start", attacks.semi_free_start_collision, "Small size: the generic collision under one IV.")
_add_small("saturation", attacks.saturation, "Small size: sum the outputs over all last blocks.")


@group.command()
@runner_options()
def scaling(
    runner: Runner,
    attack: Annotated[str, typer.Argument(help=f"One of {', '.join(attacks.SMALL_ATTACKS)}.")],
    w: Width = 3,
    block_bits: Annotated[str | None, typer.Option(metavar="A,B,…", help="The block sizes.")] = None,
    trials: Annotated[int, typer.Option(help="Runs at each size.")] = 8,
    seed: Seed = 0,
    insist: Insist = False,
    plot: Plot = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Measure a small-size attack's exponents."""
    result = attacks.scaling(attack, w, _numbers("--block-bits", block_bits), trials, seed, runner, insist)
    show(result, as_json, out)
    if plot is not None:
        plots.save(result.plot(), plot)


@group.command()
def costs(
    bits: Bits = 256,
    w: Annotated[int | None, typer.Option("-w", "--width", help="Blocks in the state, in place of -a.")] = None,
    block_bits: Annotated[int, typer.Option(help="Size of a block.")] = 256,
    active: Annotated[str | None, typer.Option(metavar="A,B,…", help="A trail's active S-boxes in each step.")] = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Calculate the attacks' costs for any width and block size."""
    standard = spec.width(bits)
    show(attacks.costs(standard if w is None else w, block_bits, _numbers("--active", active)), as_json, out)
