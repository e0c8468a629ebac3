"""Loops over tiles, as schedules leave them: no check is left in them, and no fault goes unseen."""

import random
import re

import numpy as np
import pytest

import mlirnb
from mlirnb.analysis.cost_model import cost_of
from mlirnb.native.nest import Nest

from helpers.common import assert_agree, function

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4, 6, 12, 16))
VIEW, ROW = "memref<?x?xf32, strided<[?, 1], offset: ?>>", "memref<?xf32, strided<[1], offset: ?>>"
ANY = "memref<?x?xf32>"


@pytest.fixture
def assumptions_met(monkeypatch):
    """For each call of a kernel that has a checked variant, whether it did without."""
    answers, ask = [], Nest._meets_assumptions

    def spy(*arguments):
        answers.append(ask(*arguments))
        return answers[-1]

    monkeypatch.setattr(Nest, "_meets_assumptions", spy)
    return answers


def doubling(rows, source, target):
    """Of the first `rows` of a tile, in masked vectors of 16 columns."""
    lines = [
        f"""%x{r} = vector.transfer_read %from[%c{r}, %c0], %poison, %mask {{in_bounds = [true]}} : {VIEW}, vector<16xf32>
        %y{r} = arith.addf %x{r}, %x{r} : vector<16xf32>
        vector.transfer_write %y{r}, %to[%c{r}, %c0], %mask {{in_bounds = [true]}} : vector<16xf32>, {VIEW}"""
        for r in range(rows)
    ]
    return f"""scf.for %j = %c0 to %n step %c16 {{
      %width = affine.min affine_map<(j)[n] -> (16, n - j)>(%j)[%n]
      %mask = vector.create_mask %width : vector<16xi1>
      %from = memref.subview {source}[%r, %j] [%height, %width] [1, 1] : {VIEW} to {VIEW}
      %to = memref.subview {target}[%r, %j] [%height, %width] [1, 1] : {VIEW} to {VIEW}
      {chr(10).join(lines)} }}"""


@pytest.mark.parametrize("whole", ["(m floordiv 3) * 3", "m - m mod 3"])
def test_split_tiles_need_no_check(whole, assumptions_met):
    kernel = function(
        f"(%a: {ANY}, %b: {ANY})",
        f"""{CONSTANTS}
        %poison = ub.poison : f32
        %m = memref.dim %a, %c0 : {ANY}
        %n = memref.dim %a, %c1 : {ANY}
        %whole = affine.apply affine_map<()[m] -> ({whole})>()[%m]
        %rest = affine.apply affine_map<()[m] -> (m - ({whole}))>()[%m]
        %a0 = memref.subview %a[0, 0] [%whole, %n] [1, 1] : {ANY} to memref<?x?xf32, strided<[?, 1]>>
        scf.for %i = %c0 to %whole step %c12 {{
          %size = affine.min affine_map<(i)[m] -> (12, m - i)>(%i)[%whole]
          %a1 = memref.subview %a0[%i, 0] [%size, %n] [1, 1] : memref<?x?xf32, strided<[?, 1]>> to {VIEW}
          %b1 = memref.subview %b[%i, 0] [%size, %n] [1, 1] : {ANY} to {VIEW}
          %height = arith.constant 3 : index
          scf.for %r = %c0 to %size step %c3 {{ {doubling(3, "%a1", "%b1")} }}
        }}
        %a2 = memref.subview %a[%whole, 0] [%rest, %n] [1, 1] : {ANY} to {VIEW}
        %b2 = memref.subview %b[%whole, 0] [%rest, %n] [1, 1] : {ANY} to {VIEW}
        %height2 = arith.constant 1 : index
        scf.for %r = %c0 to %rest step %c1 {{ {doubling(1, "%a2", "%b2").replace("%height", "%height2")} }}
        return""",
    ).compile()
    assert not re.search("check|offset|not native|affine_apply", kernel.source)
    assert kernel.source.count("@kernel") == 2
    assert "poll" in kernel.source
    assert not re.search(r"^( +)store_lanes.*\n\1poll", kernel.source, re.MULTILINE)
    assert not kernel.driver.writer.interprets
    for shape in [(0, 5), (5, 0), (1, 1), (2, 16), (12, 17), (29, 40)]:
        a, b = np.arange(np.prod(shape), dtype="f").reshape(shape), np.zeros(shape, "f")
        kernel(a, b)
        np.testing.assert_array_equal(b, 2 * a)
    assert assumptions_met == [True] * 12
    for shape in [(11, 20), (13, 20), (14, 19)]:
        with pytest.raises(mlirnb.RunError, match=r"subview.*out of bounds"):
            kernel(np.ones((14, 20), "f"), np.ones(shape, "f"))


def tiled(rng):
    """Two levels of tiles, often right, and often wrong by a little."""
    outer, inner, stride = rng.choice([4, 6, 12]), rng.choice([1, 2, 3, 4, 6]), rng.choice([1, 1, 2])
    multiple = rng.choice([inner, inner, outer, 2])
    stop = rng.choice(["n", *[f"(n floordiv {multiple}) * {multiple}", f"n - n mod {multiple}"] * 2])
    stop = rng.choice([stop] * 5 + [f"(n ceildiv {inner}) * {inner}"])
    size = rng.choice([f"{outer}, s - i"] * 5 + [f"{outer}", f"{outer}, s - i + 1", f"{outer}, s - i - 2"])
    lanes = rng.choice([f"{inner}", f"{inner}", f"{inner}, t - j", f"{inner}, t - j", f"{inner}, t - j + 1"])
    slot = rng.choice(
        ["(i + j) floordiv 4", "(i + j) mod 5", "(i + j) ceildiv 3", "(j - 1) floordiv 2", "t - j"]
    )
    view, vector = f"memref<?xi32, strided<[{stride}], offset: ?>>", f"vector<{inner}xi32>"
    mask = rng.choice([", %mask", ", %mask", ""])
    return function(
        "(%a: memref<?xi32>, %sums: memref<?xi32>, %n: index)",
        f"""{CONSTANTS}
        %zero = arith.constant 0 : i32
        %stop = affine.apply affine_map<()[n] -> ({stop})>()[%n]
        scf.for %i = %c0 to %stop step %c{outer} {{
          %size = affine.min affine_map<(i)[s] -> ({size})>(%i)[%stop]
          %first = affine.apply affine_map<(i) -> (i * {stride})>(%i)
          %tile = memref.subview %a[%first] [%size] [{stride}] : memref<?xi32> to {view}
          %copy = memref.alloc(%size) : memref<?xi32>
          memref.copy %tile, %copy : {view} to memref<?xi32>
          scf.for %j = %c0 to %size step %c{inner} {{
            %lanes = affine.min affine_map<(j)[t] -> ({lanes})>(%j)[%size]
            %mask = vector.create_mask %lanes : vector<{inner}xi1>
            %part = memref.subview %tile[%j] [%lanes] [1] : {view} to {view}
            %v = vector.transfer_read %copy[%j], %zero{mask} {{in_bounds = [true]}} : memref<?xi32>, {vector}
            %w = arith.addi %v, %v : {vector}
            vector.transfer_write %w, %part[%c0]{mask} {{in_bounds = [true]}} : {vector}, {view}
            %sum = vector.reduction <add>, %v : {vector} into i32
            %slot = affine.apply affine_map<(i, j)[t] -> ({slot})>(%i, %j)[%size]
            memref.store %sum, %sums[%slot] : memref<?xi32>
          }}
        }}
        return""",
    )


def outcome(execute, length, slots, n):
    a, sums = np.arange(length + 8, dtype="i"), np.zeros(slots + 8, "i")
    try:
        execute(a[4:-4], sums[4:-4], n)
    except mlirnb.RunError:
        return "an error", a[:4].tolist(), a[-4:].tolist(), sums[:4].tolist(), sums[-4:].tolist()
    return "done", a.tolist(), sums.tolist()


def compare(seed):
    rng, endings = random.Random(seed), set()
    module = tiled(rng)
    kernel = module.compile()
    assert "not native" not in kernel.source
    for _ in range(12):
        n = rng.randint(-1, 26)
        sizes = (
            max(rng.choice([n, n, n - 1, 2 * n - 2, 2 * n - 1, 60]), 0),
            rng.choice([max(n, 0) // 4, 13, 13]),
            n,
        )
        expected = outcome(module.run, *sizes)
        assert outcome(kernel, *sizes) == expected, (module, sizes)
        endings.add(expected[0])
    return endings


def test_a_tile_out_of_bounds_is_an_error():
    assert set().union(*map(compare, range(6))) == {"done", "an error"}


def test_a_buffer_in_a_loop_may_be_as_large_as_an_argument_says():
    module = function(
        "(%out: memref<4xindex>, %rows: index, %n: index)",
        f"""{CONSTANTS}
        affine.for %i = 0 to 4 {{
          %buffer = memref.alloc(%rows, %n) : memref<?x?xindex>
          scf.parallel (%j, %k) = (%c0, %c0) to (%rows, %n) step (%c1, %c1) {{
            memref.store %k, %buffer[%j, %k] : memref<?x?xindex>
          }}
          %flat = memref.collapse_shape %buffer [[0, 1]] : memref<?x?xindex> into memref<?xindex>
          %turned = memref.expand_shape %flat [[0, 1]] output_shape [%n, 2] : memref<?xindex> into memref<?x2xindex>
          %x = memref.load %turned[%i, %c1] : memref<?x2xindex>
          memref.store %x, %out[%i] : memref<4xindex>
        }}
        return""",
    )
    kernel, out = module.compile(), np.zeros(4, int)
    assert "not native" not in kernel.source
    for n in (4, 5, 900):
        assert_agree(module.run, kernel, out, 2, n)
    complaints = {
        (2, -1): "negative",
        (3, 4): "does not split",
        (2, 3): "out of bounds",
        (2**40, 2**40): "memory",
    }
    for sizes, complaint in complaints.items():
        for execute in (module.run, kernel):
            with pytest.raises(mlirnb.RunError, match=complaint):
                execute(out, *sizes)


def test_a_view_collapses_if_its_strides_let_it():
    flat, part = "memref<?xf32, strided<[?], offset: ?>>", "memref<?x?xf32, strided<[?, ?], offset: ?>>"
    module = function(
        f"(%a: {part}, %out: memref<?xf32>)",
        f"""affine.for %i = 0 to 1 {{
          %flat = memref.collapse_shape %a [[0, 1]] : {part} into {flat}
          memref.copy %flat, %out : {flat} to memref<?xf32>
        }}
        return""",
    )
    kernel, a = module.compile(), np.arange(24, dtype="f").reshape(4, 6)
    assert "not native" not in kernel.source
    for view in (a, a[:, ::2], a[:, 2:3], a[1:2, :4], a[:0, :4]):
        out = np.zeros(view.size, "f")
        kernel(view, out)
        assert out.tolist() == view.ravel().tolist()
    with pytest.raises(mlirnb.RunError, match="not contiguous"):
        kernel(a[:, :4], np.zeros(16, "f"))


def test_views_between_vector_ops_do_not_part_a_kernel():
    def row(n):
        return f"""%row{n} = memref.subview %a[%at{n}, 0] [1, %n] [1, 1] : {ANY} to {ROW}
        %v{n} = vector.transfer_read %row{n}[%c0], %poison, %mask {{in_bounds = [true]}} : {ROW}, vector<8xf32>"""

    kernel = function(
        f"(%a: {ANY}, %at0: index, %n: index)",
        f"""{CONSTANTS}
        %poison = ub.poison : f32
        %mask = vector.create_mask %n : vector<8xi1>
        {row(0)}
        %at1 = affine.apply affine_map<(i) -> (i + 1)>(%at0)
        {row(1)}
        %all = vector.constant_mask [2] : vector<2xi1>
        %pair = vector.transfer_read %a[%c0, %c0], %poison, %all {{in_bounds = [true]}} : {ANY}, vector<2xf32>
        vector.transfer_write %pair, %a[%c0, %c2], %all {{in_bounds = [true]}} : vector<2xf32>, {ANY}
        %sum = arith.addf %v0, %v1 : vector<8xf32>
        vector.transfer_write %sum, %row1[%c0], %mask {{in_bounds = [true]}} : vector<8xf32>, {ROW}
        return""",
    ).compile()
    assert [kernel.source.count(word) for word in ("@kernel", "check", "load_lanes", "store_lanes")] == [
        1,
        0,
        2,
        1,
    ]
    a = np.arange(12, dtype="f").reshape(3, 4)
    kernel(a, 1, 3)
    assert a.tolist() == [[0, 1, 0, 1], [4, 5, 6, 7], [12, 14, 16, 11]]
    for at, n in [(2, 3), (-1, 3), (0, 5), (0, -1), (2**63 - 1, 1)]:
        with pytest.raises(mlirnb.RunError, match=r"subview.*out of bounds"):
            kernel(a, at, n)


def test_a_loop_that_is_interpreted_can_remake_a_mask_from_before_it():
    module = function(
        "(%m: memref<4xf32>, %n: index, %wide: i128)",
        f"""{CONSTANTS}
        %mask = vector.create_mask %n : vector<4xi1>
        %ones = arith.constant dense<1.0> : vector<4xf32>
        affine.for %i = 0 to 2 {{
          %square = arith.muli %wide, %wide : i128
          affine.for %j = 0 to 2 {{ vector.maskedstore %m[%c0], %mask, %ones : memref<4xf32>, vector<4xi1>, vector<4xf32> }}
        }}
        return""",
    )
    kernel, m = module.compile(), np.zeros(4, "f")
    kernel(m, 3, 1)
    assert (m.tolist(), "not native" in kernel.source) == ([1, 1, 1, 0], True)


def test_threads_share_a_forall_whose_tiles_are_views():
    module = function(
        "(%a: memref<600x1000xf32>, %x: memref<f32>)",
        f"""{CONSTANTS}
        %c1000 = arith.constant 1000 : index
        %value = memref.load %x[] : memref<f32>
        scf.forall (%i) = (0) to (600) step (1) {{
          %row = memref.subview %a[%i, 0] [1, 1000] [1, 1] : memref<600x1000xf32> to memref<1000xf32, strided<[1], offset: ?>>
          scf.for %j = %c0 to %c1000 step %c1 {{ memref.store %value, %row[%j] : memref<1000xf32, strided<[1], offset: ?>> }}
        }}
        return""",
    )
    forall = next(op for op in module.op.walk() if op.name == "scf.forall")
    assert 600 * 1000 < cost_of(forall, 1) < 600 * 3000
    kernel, a = module.compile(threads=2), np.zeros((600, 1000), "f")
    kernel(a, np.array(7, "f"))
    assert (a == 7).all()
    assert "takes_turn" in kernel.source


def test_the_driver_works_out_sizes_and_views_by_itself():
    module = function(
        "(%a: memref<?xf32>, %rows: index, %n: index) -> (memref<?x4xf32>, index)",
        f"""{CONSTANTS}
        %size = memref.dim %a, %c0 : memref<?xf32>
        %same = arith.cmpi eq, %size, %n : index
        cf.assert %same, "the size is another"
        %longer = arith.muli %n, %c2 : index
        %twice = memref.alloc(%longer) : memref<?xf32>
        %grid = memref.expand_shape %twice [[0, 1]] output_shape [%rows, 4] : memref<?xf32> into memref<?x4xf32>
        %one = arith.constant 1.0 : f32
        scf.for %i = %c0 to %longer step %c1 {{ memref.store %one, %twice[%i] : memref<?xf32> }}
        %most = affine.max affine_map<(r)[n] -> (r ceildiv 2, (r - n) mod 5, n floordiv 3)>(%rows)[%n]
        return %grid, %most : memref<?x4xf32>, index""",
    )
    kernel = module.compile()
    assert not kernel.driver.writer.interprets
    for n in (0, 2, 6, 20):
        assert_agree(module.run, kernel, np.zeros(n, "f"), n // 2, n)
    for rows, n, complaint in [
        (3, 5, "the size is another"),
        (2, 6, "does not split"),
        (-3, 6, "does not split"),
    ]:
        with pytest.raises(mlirnb.RunError, match=complaint):
            kernel(np.zeros(6, "f"), rows, n)


def test_an_assertion_on_sizes_is_tested_once(assumptions_met):
    kernel = function(
        "(%n: index, %limit: index)",
        f"""{CONSTANTS}
        scf.for %i = %c0 to %n step %c4 {{
          %below = arith.cmpi slt, %i, %limit : index
          cf.assert %below, "too far"
        }}
        return""",
    ).compile()
    kernel(12, 9)
    assert ("check" in kernel.source, assumptions_met) == (False, [True])
    with pytest.raises(mlirnb.RunError, match="too far"):
        kernel(12, 8)


@pytest.mark.parametrize("stride", [1, 2])
def test_an_empty_view_may_start_past_the_end(stride):
    view = f"memref<?xi32, strided<[{stride}], offset: ?>>"
    module = function(
        "(%a: memref<?xi32>, %first: index, %size: index)",
        f"""{CONSTANTS}
        %one = arith.constant 1 : i32
        scf.for %i = %c0 to %c2 step %c1 {{
          %at = arith.addi %first, %i : index
          %part = memref.subview %a[%at] [%size] [{stride}] : memref<?xi32> to {view}
          scf.for %j = %c0 to %size step %c1 {{ memref.store %one, %part[%j] : {view} }}
        }}
        return""",
    )
    kernel = module.compile()
    assert "not native" not in kernel.source
    for execute in (module.run, kernel):
        padded = np.zeros(12, "i")
        for first in (3, 4, 9, 2**62):
            execute(padded[4:8], first, 0)
        for first, size in [(4, 1), (5, 1), (2**62, 1), (-1, 0), (5, -1)]:
            with pytest.raises(mlirnb.RunError, match=r"subview.*out of bounds"):
                execute(padded[4:8], first, size)
        assert not padded.any()
