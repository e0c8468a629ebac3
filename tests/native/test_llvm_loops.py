"""Loops of llvm ops run as native code. They give the interpreter's bits, and its errors."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function
from helpers.natively import TO_THE_END, loop_by_loop, lowered_by_upstream, same_natively, why_not_native

long = pytest.mark.long
ROW = "memref<64xi8>"
DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
STEP = "(!llvm.ptr, i64) -> !llvm.ptr"
DECLARATIONS = """llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @erff(f32) -> f32
llvm.mlir.global private constant @table(dense<[1, 2, 3, 4]> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.func @cell(%x: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %x, %cell : i64, !llvm.ptr
  llvm.return %cell : !llvm.ptr
}
llvm.func @swapped(%pair: !llvm.struct<(ptr, i64)>) -> !llvm.struct<(i64, ptr)> {
  %p = llvm.extractvalue %pair[0] : !llvm.struct<(ptr, i64)>
  %n = llvm.extractvalue %pair[1] : !llvm.struct<(ptr, i64)>
  %none = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
  %half = llvm.insertvalue %n, %none[0] : !llvm.struct<(i64, ptr)>
  %both = llvm.insertvalue %p, %half[1] : !llvm.struct<(i64, ptr)>
  llvm.return %both : !llvm.struct<(i64, ptr)>
}"""


def looping(body, before=""):
    """`body` runs for each `%i` from 0 to 3. `%p` points to the 64 bytes of `%m`, and `%n` is any number."""
    return mlirnb.parse(f"""func.func @main(%m: {ROW}, %n: i64) {{
      %zero = llvm.mlir.constant(0 : i64) : i64
      %one = llvm.mlir.constant(1 : i64) : i64
      %four = llvm.mlir.constant(4 : i64) : i64
      %d = builtin.unrealized_conversion_cast %m : {ROW} to {DESCRIPTOR}
      %p = llvm.extractvalue %d[1] : {DESCRIPTOR}
      {before}
      llvm.br ^header(%zero : i64)
    ^header(%i: i64):
      %more = llvm.icmp "slt" %i, %four : i64
      llvm.cond_br %more, ^body, ^exit
    ^body:
      {body}
      %next = llvm.add %i, %one : i64
      llvm.br ^header(%next : i64)
    ^exit:
      return
    }}
    {DECLARATIONS}""")


def some_bytes():
    return np.random.default_rng(0).integers(-128, 128, 64).astype(np.int8)


def computing(type_, lines, result_type=None):
    """`lines` make `%r` from `%a` and `%b`, which are loaded. `T` stands for `type_`."""
    return looping(
        f"""%q = llvm.getelementptr %p[%i] : {STEP}, i64
        %beside = llvm.getelementptr %q[5] : (!llvm.ptr) -> !llvm.ptr, i8
        %a = llvm.load %q {{alignment = 1 : i64}} : !llvm.ptr -> T
        %b = llvm.load %beside {{alignment = 1 : i64}} : !llvm.ptr -> T
        {lines}
        llvm.store %r, %q {{alignment = 1 : i64}} : {result_type or "T"}, !llvm.ptr""".replace(
            " T", f" {type_}"
        ).replace("(T", f"({type_}")
    )


def overflow(name):
    pair = "!llvm.struct<(i8, i1)>"
    return f"""%both = "llvm.intr.{name}.with.overflow"(%a, %b) : (T, T) -> {pair}
        %x = llvm.extractvalue %both[0] : {pair}
        %wraps = llvm.extractvalue %both[1] : {pair}
        %r = llvm.select %wraps, %a, %x : i1, T"""


FLOATS, BYTES = "vector<6xf32>", "vector<6xi8>"
COMPUTATIONS = {
    "bits": ("i1", "%r = llvm.xor %a, %b : T"),
    "shift": ("i16", "%r = llvm.ashr %a, %b : T"),
    "remainder": ("i32", "%r = llvm.srem %a, %b : T"),
    "compare": (FLOATS, '%c = llvm.fcmp "ult" %a, %b : T\n%r = llvm.select %c, %a, %b : vector<6xi1>, T'),
    "libm": ("f32", "%r = llvm.call @erff(%a) : (T) -> T"),
    "halves": ("f16", "%r = llvm.fpext %a : T to f32", "f32"),
    "power": (
        FLOATS,
        "%k = llvm.trunc %i : i64 to i32\n%r = llvm.intr.powi(%a, %k) : (T, i32) -> T",
    ),
    "bitcast": ("vector<3xi16>", f"%r = llvm.bitcast %a : T to {BYTES}", BYTES),
    "shuffle": (BYTES, "%r = llvm.shufflevector %a, %b [7, 0, -1, 3, 11, 2] : T"),
    "lanes": (
        BYTES,
        """%k = llvm.mul %i, %four : i64
        %x = llvm.extractelement %a[%k : i64] : T
        %r = llvm.insertelement %x, %b[%k : i64] : T""",
    ),
    "sum": (
        FLOATS,
        """%x = llvm.extractelement %b[%one : i64] : T
        %r = "llvm.intr.vector.reduce.fadd"(%x, %a) : (f32, T) -> f32""",
        "f32",
    ),
    "greatest": (BYTES, '%r = "llvm.intr.vector.reduce.umax"(%a) : (T) -> i8', "i8"),
    "steps": (BYTES, "%s = llvm.intr.stepvector : T\n%r = llvm.add %a, %s : T"),
    "members": (
        "!llvm.struct<(i8, array<2 x vector<2xi16>>)>",
        "%x = llvm.extractvalue %b[1, 0] : T\n%r = llvm.insertvalue %x, %a[1, 1] : T",
    ),
    "finite": ("f16", '%r = "llvm.intr.is.fpclass"(%a) <{bit = 504 : i32}> : (T) -> i1', "i1"),
    **{name: ("i8", overflow(name)) for name in "sadd ssub smul uadd usub umul".split()},
}


@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[long] * (x not in ("compare", "lanes", "libm"))) for x in COMPUTATIONS]
)
def test_ops_on_numbers(name):
    assert same_natively(computing(*COMPUTATIONS[name]), some_bytes(), 0) is None


MASK = """%lanes = llvm.intr.stepvector : vector<6xi64>
    %none = llvm.mlir.poison : vector<6xi64>
    %first = llvm.insertelement %i, %none[%zero : i64] : vector<6xi64>
    %each = llvm.shufflevector %first, %none [0, 0, 0, 0, 0, 0] : vector<6xi64>
    %mask = llvm.icmp "eq" %lanes, %each : vector<6xi64>
    %ones = llvm.mlir.constant(dense<1> : vector<6xi16>) : vector<6xi16>"""
AT_N = f"%q = llvm.getelementptr %p[%n] : {STEP}, i8"
ACCESSES = {
    "llvm.store": (f"{AT_N}\nllvm.store %i, %q : i64, !llvm.ptr", 56),
    "llvm.load": (f"{AT_N}\n%x = llvm.load %q : !llvm.ptr -> i16\nllvm.store %x, %p : i16, !llvm.ptr", 62),
    "llvm.intr.masked.store": (
        f"{AT_N}\n{MASK}\nllvm.intr.masked.store %ones, %q, %mask {{alignment = 1 : i32}} "
        ": vector<6xi16>, vector<6xi1> into !llvm.ptr",
        56,
    ),
    "llvm.intr.masked.gather": (
        f"""{AT_N}\n{MASK}
        %qs = llvm.getelementptr %q[%lanes] : (!llvm.ptr, vector<6xi64>) -> vector<6x!llvm.ptr>, i32
        %x = llvm.intr.masked.gather %qs, %mask, %ones {{alignment = 1 : i32}}
            : (vector<6x!llvm.ptr>, vector<6xi1>, vector<6xi16>) -> vector<6xi16>
        llvm.store %x, %p : vector<6xi16>, !llvm.ptr""",
        50,
    ),
    "llvm.intr.memmove": (
        f'{AT_N}\n"llvm.intr.memmove"(%q, %p, %i) <{{isVolatile = false}}> : (!llvm.ptr, !llvm.ptr, i64) -> ()',
        61,
    ),
    "llvm.intr.memset": (
        f"""{AT_N}\n%x = llvm.trunc %i : i64 to i8
        "llvm.intr.memset"(%q, %x, %i) <{{isVolatile = false}}> : (!llvm.ptr, i8, i64) -> ()""",
        61,
    ),
}


@pytest.mark.parametrize("name", [pytest.param(x, marks=[long] * (x != "llvm.store")) for x in ACCESSES])
def test_an_access_keeps_to_its_allocation(name):
    body, last = ACCESSES[name]
    module = looping(body)
    assert same_natively(module, some_bytes(), 1) is None
    assert same_natively(module, some_bytes(), last) is None
    for wild in (last + 1, -1, 2**40, 2**63 - 1, -(2**63)):
        error = same_natively(module, some_bytes(), wild)
        assert error.startswith(f"{name} at <text>:") and "out of bounds" in error


MALLOC = "%q = llvm.call @malloc(%n) : (i64) -> !llvm.ptr"
BAD_POINTERS = {
    "null pointer": f"%null = llvm.mlir.zero : !llvm.ptr\n%q = llvm.getelementptr %null[%zero] : {STEP}, i8",
    "freed": f"{MALLOC}\nllvm.call @free(%q) : (!llvm.ptr) -> ()",
    "read-only": "%q = llvm.mlir.addressof @table : !llvm.ptr",
    "returned": "%q = llvm.call @cell(%n) : (i64) -> !llvm.ptr",
    "not aligned to 8": f"{MALLOC.replace('%q', '%r')}\n%q = llvm.getelementptr %r[%four] : {STEP}, i8",
}


@pytest.mark.parametrize("words", BAD_POINTERS)
def test_a_bad_pointer_is_an_error_only_once_it_is_used(words):
    body = """%wants = llvm.icmp "eq" %n, %sixteen : i64
        llvm.cond_br %wants, ^write, ^latch
        ^write:
        llvm.store %i, %q : i64, !llvm.ptr
        llvm.br ^latch
        ^latch:"""
    module = looping(body, f"%sixteen = llvm.mlir.constant(16 : i64) : i64\n{BAD_POINTERS[words]}")
    assert same_natively(module, some_bytes(), 32) is None
    error = same_natively(module, some_bytes(), 16)
    assert error.startswith("llvm.store at") and words in error


@long
@pytest.mark.parametrize(
    "body, number, words",
    [
        ("%x = llvm.udiv %i, %n : i64", 0, "division by zero"),
        ("%k = llvm.sub %i, %one : i64\n%x = llvm.srem %n, %k : i64", -(2**63), "overflows"),
        ('%c = llvm.icmp "ne" %i, %n : i64\nllvm.intr.assume %c : i1', 2, "does not hold"),
        (
            f'{AT_N}\n"llvm.intr.memcpy"(%q, %p, %i) <{{isVolatile = false}}> : (!llvm.ptr, !llvm.ptr, i64) -> ()',
            2,
            "overlap",
        ),
    ],
)
def test_undefined_behaviour(body, number, words):
    assert words in same_natively(looping(body), some_bytes(), number)


OWN_MEMORY = f"""%size = llvm.mlir.constant(80 : i64) : i64
    %line = llvm.mlir.constant(64 : i64) : i64
    %own = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
    %address = llvm.ptrtoint %own : !llvm.ptr to i64
    %slack = llvm.sub %line, %one : i64
    %past = llvm.add %address, %slack : i64
    %excess = llvm.urem %past, %line : i64
    %rounded = llvm.sub %past, %excess : i64
    %aligned = llvm.inttoptr %rounded : i64 to !llvm.ptr
    %q = llvm.getelementptr %aligned[%n] : {STEP}, i8
    llvm.store %i, %q : i64, !llvm.ptr
    %x = llvm.load %q : !llvm.ptr -> i64
    llvm.store %x, %p : i64, !llvm.ptr
    llvm.call @free(%own) : (!llvm.ptr) -> ()"""


def test_memory_from_inside_a_loop():
    module = looping(OWN_MEMORY)
    assert same_natively(module, some_bytes(), 24) is None
    assert "at offset 80, which is out of bounds for the 80 bytes" in same_natively(module, some_bytes(), 32)
    assert "not aligned to 8" in same_natively(module, some_bytes(), 4)


@pytest.mark.parametrize(
    "body, words",
    [
        (f"{OWN_MEMORY}\nllvm.store %i, %q : i64, !llvm.ptr", "freed them"),
        (f"{OWN_MEMORY}\nllvm.call @free(%own) : (!llvm.ptr) -> ()", "a second time"),
        ("%q = llvm.call @cell(%i) : (i64) -> !llvm.ptr\nllvm.store %i, %q : i64, !llvm.ptr", "returned"),
    ],
    ids=["used", "freed", "returned"],
)
def test_a_loop_that_touches_what_it_has_freed_is_left_to_the_interpreter(body, words):
    module = looping(body)
    assert "after it is freed" in why_not_native(module)[0]
    with pytest.raises(mlirnb.RunError, match=words):
        module.compile()(some_bytes(), 0)


def test_a_pointer_and_a_struct_go_round_a_loop_and_leave_it():
    pair, swapped = "!llvm.struct<(ptr, i64)>", "!llvm.struct<(i64, ptr)>"
    module = looping(
        "",
        f"""%end = llvm.getelementptr %p[%n] : {STEP}, i64
        %none = llvm.mlir.undef : {pair}
        %half = llvm.insertvalue %p, %none[0] : {pair}
        %start = llvm.insertvalue %four, %half[1] : {pair}
        llvm.br ^walk(%start : {pair})
        ^walk(%state: {pair}):
        %turned = llvm.call @swapped(%state) : ({pair}) -> {swapped}
        %at = llvm.extractvalue %turned[1] : {swapped}
        %count = llvm.extractvalue %turned[0] : {swapped}
        llvm.store %count, %at : i64, !llvm.ptr
        %on = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, i64
        %twice = llvm.add %count, %count : i64
        %moved = llvm.insertvalue %on, %state[0] : {pair}
        %then = llvm.insertvalue %twice, %moved[1] : {pair}
        %done = llvm.icmp "eq" %on, %end : !llvm.ptr
        llvm.cond_br %done, ^after, ^walk(%then : {pair})
        ^after:
        %last = llvm.extractvalue %then[0] : {pair}
        llvm.store %n, %last : i64, !llvm.ptr""",
    )
    assert same_natively(module, some_bytes(), 3) is None
    assert "at offset 64" in same_natively(module, some_bytes(), 9)


def test_a_stored_pointer_keeps_its_loop_in_the_interpreter():
    module = looping("llvm.store %p, %p : !llvm.ptr, !llvm.ptr")
    assert why_not_native(module) == ["!llvm.ptr has no native form"]


ANY_ROW = "memref<?xi8, strided<[?], offset: ?>>"
VIEWS = {
    "memref.reinterpret_cast": f"""%base, %o, %size, %stride = memref.extract_strided_metadata %m
        : {ROW} -> memref<i8>, index, index, index
        %view = memref.reinterpret_cast %base to offset: [%first], sizes: [%count], strides: [%step]
        : memref<i8> to {ANY_ROW}""",
    "builtin.unrealized_conversion_cast": f"""%whole = builtin.unrealized_conversion_cast %m : {ROW} to {DESCRIPTOR}
        %a = builtin.unrealized_conversion_cast %first : index to i64
        %b = builtin.unrealized_conversion_cast %count : index to i64
        %c = builtin.unrealized_conversion_cast %step : index to i64
        %moved = llvm.insertvalue %a, %whole[2] : {DESCRIPTOR}
        %cut = llvm.insertvalue %b, %moved[3, 0] : {DESCRIPTOR}
        %thinned = llvm.insertvalue %c, %cut[4, 0] : {DESCRIPTOR}
        %view = builtin.unrealized_conversion_cast %thinned : {DESCRIPTOR} to {ANY_ROW}""",
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_of_a_whole_allocation_inside_a_loop(name):
    module = function(
        f"(%m: {ROW}, %first: index, %count: index, %step: index)",
        f"""affine.for %i = 0 to 3 {{
          {VIEWS[name]}
          affine.for %j = 0 to %count {{
            %x = arith.index_cast %j : index to i8
            memref.store %x, %view[%j] : {ANY_ROW} }} }}
        return""",
    )
    for layout in [(3, 5, 2), (63, 64, -1), (0, 64, 1), (7, 4, 0), (2**60, 0, 2**60)]:
        assert same_natively(module, some_bytes(), *layout) is None
    for layout in [
        (0, 65, 1),
        (-1, 1, 1),
        (1, 2, -2),
        (2**62, 2, -(2**62)),
        (0, 5, 2**62),
        (0, 2**62 + 1, 4),
    ]:
        with pytest.raises(mlirnb.RunError, match=f"^{name} at .*out of bounds"):
            loop_by_loop(module)(some_bytes(), *layout)


def test_a_vector_of_several_dimensions_becomes_arrays_and_back():
    vector, arrays = "vector<2x2x3xi8>", "!llvm.array<2 x array<2 x vector<3xi8>>>"
    module = function(
        f"(%v: {vector}) -> {vector}",
        f"""%r = affine.for %i = 0 to 3 iter_args(%x = %v) -> {vector} {{
          %rows = builtin.unrealized_conversion_cast %x : {vector} to {arrays}
          %row = llvm.extractvalue %rows[1, 0] : {arrays}
          %twice = llvm.add %row, %row : vector<3xi8>
          %new = llvm.insertvalue %twice, %rows[0, 1] : {arrays}
          %y = builtin.unrealized_conversion_cast %new : {arrays} to {vector}
          %z = arith.addi %x, %y : {vector}
          affine.yield %z : {vector} }}
        return %r : {vector}""",
    )
    assert same_natively(module, some_bytes()[:12].reshape(2, 2, 3)) is None


@pytest.mark.parametrize(
    "passes", [None, ["convert-vector-to-llvm"], TO_THE_END], ids=["scf", "mixed", "llvm"]
)
def test_a_memref_of_vectors(request, passes):
    whole, rows = "memref<vector<3x2xi16>>", "memref<3xvector<2xi16>>"
    module = function(
        "(%v: vector<3x2xi16>, %n: index) -> vector<2xi16>",
        f"""%last = memref.alloca() : memref<vector<2xi16>>
        affine.for %i = 0 to 3 {{
          %own = memref.alloca() : {whole}
          memref.store %v, %own[] : {whole}
          %rows = vector.type_cast %own : {whole} to {rows}
          %row = memref.load %rows[%n] : {rows}
          memref.store %row, %last[] : memref<vector<2xi16>> }}
        %r = memref.load %last[] : memref<vector<2xi16>>
        return %r : vector<2xi16>""",
    )
    if passes:
        request.getfixturevalue("upstream")
        module = lowered_by_upstream(module, passes)
    vector = np.arange(6, dtype=np.int16).reshape(3, 2)
    assert same_natively(module, vector, 2) is None
    assert "out of bounds" in same_natively(module, vector, 3)


@pytest.mark.parametrize("schedule", ["lower-to-loops", pytest.param("optimize", marks=long)])
def test_our_own_lowering_of_a_product(schedule):
    module = mlirnb.examples.matmul(9).apply(f"{schedule},lower-to-llvm")
    assert same_natively(module, *np.random.default_rng(0).standard_normal((2, 9, 9), np.float32)) is None


@long
@pytest.mark.parametrize("count", [0, 1, 3, 5, 6, 9, 11])
def test_each_state_of_an_optimized_product(upstream, count):
    module, operands = mlirnb.examples.matmul(11).apply("optimize"), np.ones((2, 11, 11), np.float32)
    assert same_natively(lowered_by_upstream(module, TO_THE_END[:count]), *operands.cumsum(1)) is None


@long
def test_a_whole_model_is_checked_after_upstreams_lowering(upstream, mlp, mlp_data):
    lowered = mlirnb.parse(upstream.opt(mlp, f"{upstream.FROM_TOSA},{upstream.TO_LLVM}"))
    assert why_not_native(lowered) == []
    assert mlirnb.check(mlp, lowered, mlp_data[0]).ok
