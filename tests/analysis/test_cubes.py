import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import variants

from luffa import Variant, _cubes, backend, spec
from luffa.analysis.cubes import _SHARD_WORK, Cube, cube_sum, cube_sums
from luffa.lab.jobs import Runner
from luffa.lab.statistics import random_blocks

BASE = random_blocks(1, 1)[0]


def sums_by_definition(cube, j, variant):
    """Every point through the reference: [steps - 1][order][word]."""
    points = np.array([cube.base], np.uint32)
    for direction in cube.directions:
        points = np.concatenate([points, points ^ np.array(direction, np.uint32)])
    block, sums = spec.tweak(list(points.T), j, variant), []
    for r in variant.step_numbers:
        block = spec.step(block, j, r, variant)
        sums.append(np.bitwise_xor.accumulate(block, axis=1)[:, 2 ** np.arange(cube.dimension + 1) - 1].T)
    return np.array(sums)


def random_cube(seed, dimension, word_bits, dense):
    rng = np.random.default_rng(seed)
    bits = rng.permutation([32 * k + i for k in range(8) for i in range(word_bits)])[:dimension]
    cube = Cube.of_bits(random_blocks(seed, 1, word_bits)[0], bits)
    if not dense:
        return cube
    own = np.array(cube.directions, np.uint32).reshape(-1, 8)
    return Cube(cube.base, own | random_blocks(seed + 1, len(own), word_bits) & ~np.bitwise_or.reduce(own))


@given(variants(word_bits=(32, 32, 32, 8, 5, 1)), st.integers(0, 4), st.integers(0, 13), st.booleans(), st.integers(0))
def test_every_order_and_step_count_matches_the_definition(every_backend, variant, j, dimension, dense, seed):
    cube = random_cube(seed, dimension, variant.word_bits, dense)
    expected = sums_by_definition(cube, j, variant)
    assert np.array_equal(cube_sums(cube, j, variant), expected)
    assert cube_sum(cube, j, variant) == tuple(expected[-1, -1])


@pytest.mark.parametrize("variant", [Variant(steps=5), Variant(steps=6, shuffle=False), Variant(1, steps=5)], ids=str)
@pytest.mark.parametrize("word", [0, 4])
def test_pieces_add_up_on_both_sides_of_the_degree_bounds(every_backend, monkeypatch, variant, word):
    cube = Cube.of_order(BASE, 14, word)
    expected = sums_by_definition(cube, 1, variant)
    assert expected[-1, -1].any()
    for dimension in (8, 12):
        monkeypatch.setattr(_cubes, "piece_dimension", lambda variant, dimension=dimension: dimension)
        assert np.array_equal(cube_sums(cube, 1, variant), expected)


@pytest.mark.parametrize("steps", [1, 2, 3, 4, 6])
@pytest.mark.parametrize(
    ("bits", "changes"),
    [
        pytest.param(range(15), {}, id="two-step head"),
        pytest.param([*range(0, 20, 2), *range(1, 13, 2)], {"version": 1}, id="more than one table"),
        pytest.param([*range(0, 14, 2), *range(129, 143, 2)], {"shuffle": False}, id="both halves"),
        pytest.param(range(0, 28, 2), {}, id="one-step head"),
        pytest.param([32 * k + i for k in range(4) for i in range(4)], {}, id="whole S-boxes"),
        pytest.param([32 * k + i for k in range(3) for i in range(5)], {}, id="three bits of each S-box"),
        pytest.param([32 * k + i for k in (4, 5) for i in range(0, 14, 2)], {}, id="right half"),
        pytest.param(range(0, 64, 4), {"rotations": (8, 16, 24, 1)}, id="three-step head"),
        pytest.param(range(14), {"rotations": (3, 7, 0, 31), "sbox": [*range(1, 16), 0]}, id="anything"),
    ],
)
def test_cubes_that_split_into_independent_groups(every_backend, bits, changes, steps):
    cube, variant = Cube.of_bits(BASE, bits), Variant(steps=steps, **changes)
    expected = sums_by_definition(cube, 2, variant)
    assert np.array_equal(cube_sums(cube, 2, variant), expected)
    assert cube_sum(cube, 2, variant) == tuple(expected[-1, -1])


@given(variants(word_bits=(32,)), st.integers(0, 15), st.lists(st.integers(0, 16)), st.booleans(), st.integers(0))
def test_the_kernel_sums_just_what_is_asked_for(every_backend, variant, lowest_order, limits, dense, seed):
    cube, limits = random_cube(seed, 15, 32, dense), limits[: variant.steps - 1]
    bases, directions = random_blocks(seed, 2), np.array(cube.directions, np.uint32)
    found = _cubes.sums(bases, directions, 3, variant, lowest_order, limits)
    for base, sums in zip(bases, found, strict=True):
        expected = sums_by_definition(Cube(base, directions), 3, variant)
        for step, limit in zip(range(variant.steps - 1), itertools.chain(limits, itertools.repeat(0)), strict=False):
            expected[step, limit:] = 0
        assert np.array_equal(sums, expected.swapaxes(0, 1)[lowest_order:])


def test_64_steps(every_backend):
    cube, variant = Cube.of_order(BASE, 13), Variant(steps=64, first_step=63)
    assert np.array_equal(cube_sums(cube, 4, variant), sums_by_definition(cube, 4, variant))


@pytest.mark.skipif(backend.current() == "numpy", reason="needs a cube of several shards")
@pytest.mark.parametrize("shard_work", [23, pytest.param(_SHARD_WORK, marks=pytest.mark.slow)])
def test_a_cube_of_several_shards_is_the_sum_of_its_faces_for_any_thread_count(shard_work, monkeypatch):
    monkeypatch.setattr("luffa.analysis.cubes._SHARD_WORK", shard_work)
    cube, variant = Cube.of_order(BASE, shard_work - 1), Variant(steps=5)  # four shards
    corners = itertools.product(*[[(0,) * 8, direction] for direction in cube.directions[:2]])
    faces = [cube_sum(Cube(spec.add(cube.base, *corner), cube.directions[2:]), 0, variant) for corner in corners]
    assert any(spec.add(*faces))
    assert cube_sum(cube, 0, variant, Runner(threads=1)) == spec.add(*faces)
    assert tuple(cube_sums(cube, 0, variant, Runner(threads=3))[-1, -1]) == spec.add(*faces)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Cube.of_bits(BASE, [3, 4, 3]), "bit 3 is repeated"),
        (lambda: Cube.of_bits(BASE, [256]), "from 0 to 255"),
        (lambda: Cube.of_bits(BASE, itertools.count()), "limit of 64 dimensions"),
        (lambda: Cube.of_order(BASE, 65), "from 0 to 64"),
        (lambda: Cube(BASE, [[0] * 8]), "is zero"),
        (lambda: Cube(BASE, [[1] * 8, [2] * 8, [1] * 8]), "repeated"),
        (lambda: Cube(BASE, [[5] * 8, [6] * 8, [8] * 8, [11] * 8]), "dependent"),
        (lambda: Cube([0] * 7, []), "8 entries"),
        (lambda: cube_sum(Cube.of_bits([0] * 8, [8]), variant=Variant(word_bits=8)), "out of range"),
        (lambda: cube_sum(Cube(BASE, []), j=5), "j must be"),
    ],
)
def test_bad_cubes_are_refused_by_name(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_json_form_reads_back():
    cube = random_cube(3, 5, 32, dense=True)
    assert Cube(**cube.to_dict()) == cube
