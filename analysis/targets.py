"""The functions of one block that experiments examine: Q_j, its inverse, the round function and the hash."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from luffa import spec
from luffa._checks import integer
from luffa.analysis._masks import Words
from luffa.notation import format_block
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["Kind", "Target"]

Kind: TypeAlias = Literal["permutation", "inverse", "round", "hash"]


@dataclass(frozen=True, init=False)
class Target:
    """A function from one block to some words.

    Attributes:
        kind: "permutation" is Q_j and "inverse" its inverse. "round" maps a message block to the w blocks of the next
            state. "hash" maps a message of 255 bits, the longest that pads to one block, to its digest: the block's
            last bit, number 224, is padding.
        variant: which Luffa.
        j: which permutation, for the first two kinds.
        bits: the digest size, for the last two.
        iv: the state that the message meets, for the last two; the standard IV by default.

    >>> print(Target("hash", Variant(version=1, steps=5)))
    the Luffa-256 hash of one block
    """

    kind: Kind
    variant: Variant
    j: int
    bits: int
    iv: spec.State | None

    def __init__(
        self,
        kind: Kind = "permutation",
        variant: Variant = LUFFA,
        *,
        j: int = 0,
        bits: int = 256,
        iv: Sequence[Sequence[int]] | None = None,
    ) -> None:
        if kind not in get_args(Kind):
            raise ValueError(f"the target must be one of {', '.join(get_args(Kind))}, not {kind!r}")
        j, state = integer("j", j, 0, 4), spec.initial_state(bits, as_variant(variant), iv)
        if kind in ("round", "hash") and j:
            raise ValueError(f"j does not apply to the {kind}, which runs every Q_j")
        if kind in ("permutation", "inverse") and (bits != 256 or iv is not None):
            raise ValueError(f"{'the digest size' if iv is None else 'an IV'} does not apply to the {kind}")
        vars(self).update(kind=kind, variant=variant, j=j, bits=int(bits), iv=None if iv is None else state)

    @property
    def state(self) -> spec.State:
        """The chaining state that the round or the hash starts from."""
        return spec.initial_state(self.bits, self.variant, self.iv)

    @property
    def output_words(self) -> int:
        """How many words the function returns."""
        return {"round": 8 * spec.width(self.bits), "hash": self.bits // 32}.get(self.kind, 8)

    def reference(self, block: Sequence[spec.Word]) -> spec.Block:
        """Evaluate the function with `luffa.spec`. For the hash, the block is the padded message.

        >>> Target("hash").reference(spec.pad(b"abc")[0])[0] == 0xF29311B8
        True
        """
        if self.kind == "hash":
            return spec.hash_blocks([block], self.bits, self.variant, self.state)
        if self.kind == "round":
            return sum(spec.round_function(self.state, block, self.variant), ())
        return (spec.permute_inverse if self.kind == "inverse" else spec.permute)(block, self.j, self.variant)

    def undo_mix_word(self, outputs: Words) -> Words:
        """Undo the last MixWord on rows of outputs, or of their sums, to show the words that left the last SubCrumb.

        Words whose partner the digest cuts off stay as they are, and so does the inverse, which ends in SubCrumb.
        """
        undone = outputs.copy()
        for k in range(self.output_words - 4):
            if k % 8 < 4 and self.kind != "inverse":
                undone[:, k], undone[:, k + 4] = spec.mix_word_inverse(outputs[:, k], outputs[:, k + 4], self.variant)
        return undone

    def inputs_from(self, blocks: Words) -> Words:
        """Make valid inputs of random blocks: cut the words to size, and for the hash set the padding bit."""
        inputs = blocks & np.uint32(self.variant.word_mask)
        inputs[:, 7] |= self.kind == "hash"
        return inputs

    def checked_directions(self, directions: Sequence[Sequence[int]]) -> Words:
        """Return a cube's directions as an array, refusing those that lead out of the function's inputs."""
        array = np.array(directions, np.uint32).reshape(-1, 8)
        if (array > self.variant.word_mask).any():
            raise ValueError(f"an input bit is out of range for {self.variant.word_bits}-bit words")
        if self.kind == "hash" and (array[:, 7] & 1).any():
            raise ValueError("bit 224 is the padding bit of a one-block message, so it cannot vary")
        return array

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: the fields that apply to this kind, but for the variant, which every result carries."""
        if self.kind in ("permutation", "inverse"):
            return {"kind": self.kind, "j": self.j}
        return {"kind": self.kind, "bits": self.bits, "iv": [format_block(block) for block in self.state]}

    def __str__(self) -> str:
        return {
            "permutation": f"Q{self.j}",
            "inverse": f"the inverse of Q{self.j}",
            "round": f"the round of Luffa-{self.bits}",
            "hash": f"the Luffa-{self.bits} hash of one block",
        }[self.kind]
