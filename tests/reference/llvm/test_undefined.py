"""Undefined behaviour in the llvm dialect is an error that names the op, and poison is followed."""

import pytest

import mlirnb

PRELUDE = """
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @abort()
llvm.mlir.global private constant @fixed(1 : i32) : i32
llvm.func @dangling() -> !llvm.ptr attributes {sym_visibility = "private"} {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.return %cell : !llvm.ptr
}
llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(16 : i64) : i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %least = llvm.mlir.constant(-2147483648 : i32) : i32
  %minus = llvm.mlir.constant(-1 : i32) : i32
  %true = llvm.mlir.constant(true) : i1
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
"""
LOAD, STORE = "%r = llvm.load %p : !llvm.ptr -> i32", "llvm.store %seven, %p : i32, !llvm.ptr"
FREE = "llvm.call @free({}) : (!llvm.ptr) -> ()".format


def moved(by, element="i8", base="%a", name="%p"):
    index = ", i64" if str(by).startswith("%") else ""
    return f"{name} = llvm.getelementptr {base}[{by}] : (!llvm.ptr{index}) -> !llvm.ptr, {element}"


def program(*lines):
    result = "%r" if any(line.startswith("%r =") for line in lines) else "%seven"
    return mlirnb.parse(PRELUDE + "\n".join(lines) + f"\nllvm.return {result} : i32\n}}")


DISTANCE = [
    "%x = llvm.ptrtoint %a : !llvm.ptr to i64",
    "%y = llvm.ptrtoint %b : !llvm.ptr to i64",
    "%d = llvm.sub %y, %x : i64",
]
THROUGH_MEMORY = ["%cell = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr", "llvm.store %q, %cell : !llvm.ptr, !llvm.ptr", "%p = llvm.load %cell : !llvm.ptr -> !llvm.ptr"]  # fmt: skip
UNDEFINED = {
    "llvm.store.*writes 4 bytes at offset 16, which is out of bounds for the 16 bytes from llvm.call": [moved(4, "i32"), STORE],
    "llvm.load.*reads 4 bytes at offset -4": [moved(-1, "i32"), LOAD],
    "llvm.store.*at offset 13, which is out of bounds": [moved(13), STORE],
    "llvm.store.*offset .*, which is out of bounds": [*DISTANCE, moved("%d"), STORE],
    "llvm.load.*offset .*, which is out of bounds": [*DISTANCE, moved("%d", name="%q"), *THROUGH_MEMORY, LOAD],
    "llvm.load.*not aligned to 4": [moved(2), LOAD],
    "llvm.load.*not aligned to 32": ["%v = llvm.load %a {alignment = 32 : i64} : !llvm.ptr -> vector<4xi32>"],
    "llvm.load.*null pointer": ["%p = llvm.mlir.zero : !llvm.ptr", LOAD],
    "llvm.load.*poison": ["%p = llvm.mlir.poison : !llvm.ptr", LOAD],
    "llvm.store.*at 0x10, in no allocation": ["%p = llvm.inttoptr %size : i64 to !llvm.ptr", STORE],
    "llvm.store.*read-only": ["%p = llvm.mlir.addressof @fixed : !llvm.ptr", STORE],
    "llvm.store.*out of bounds for the 0 bytes from llvm.func": ["%p = llvm.mlir.addressof @main : !llvm.ptr", STORE],
    "llvm.load.*after llvm.call.* freed them": [FREE("%a"), moved(0), LOAD],
    "llvm.store.*after that function returned": ["%p = llvm.call @dangling() : () -> !llvm.ptr", STORE],
    "llvm.store.*after llvm.intr.stackrestore": ["%s = llvm.intr.stacksave : !llvm.ptr", "%p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr", "llvm.intr.stackrestore %s : !llvm.ptr", STORE],
    "a second time": [FREE("%a"), FREE("%a")],
    "byte 4 of .* not what malloc gave": [moved(4), FREE("%p")],
    "llvm.alloca.* not what malloc gave": ["%p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr", FREE("%p")],
    "memcpy.*out of bounds": [moved(1), '"llvm.intr.memcpy"(%b, %p, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()'],
    "memcpy.*overlap": [moved(1), '"llvm.intr.memcpy"(%a, %p, %seven) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()'],
    "is no function": ["llvm.call %a() : !llvm.ptr, () -> ()"],
    "@abort has the type": ["%p = llvm.mlir.addressof @abort : !llvm.ptr", "%r = llvm.call %p() : !llvm.ptr, () -> i32"],
    "aborts": ["llvm.call @abort() : () -> ()"],
    "llvm.udiv.*division by zero": ["%r = llvm.udiv %seven, %zero : i32"],
    "llvm.srem.*overflows": ["%r = llvm.srem %least, %minus : i32"],
    "assumes does not hold": ["%no = llvm.xor %true, %true : i1", "llvm.intr.assume %no : i1"],
    "llvm.unreachable": ["llvm.unreachable", "^next:"],
    "it needs .* of memory": ["%z = llvm.mlir.zero : !llvm.array<2000000000 x array<2000000 x struct<()>>>"],
    "does not run assembly": ['llvm.inline_asm "nop", "" : () -> ()'],
    "memory": ["%n = llvm.mlir.constant(-64 : i64) : i64", "%p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr"],
}  # fmt: skip


@pytest.mark.parametrize(("message", "lines"), UNDEFINED.items(), ids=range(len(UNDEFINED)))
def test_undefined_behaviour(message, lines):
    with pytest.raises(mlirnb.RunError, match=message):
        program(*lines).run()


def test_a_pointer_may_leave_its_allocation_and_come_back():
    there = [moved(2**30, "i64", name="%far"), moved(-(2**30), "i64", base="%far")]
    assert program(*there, STORE, LOAD).run() == 7


def test_an_integer_becomes_a_pointer_to_what_it_points_into():
    back = ["%sum = llvm.add %x, %d : i64", "%p = llvm.inttoptr %sum : i64 to !llvm.ptr"]
    assert program(*DISTANCE, *back, STORE, "%r = llvm.load %b : !llvm.ptr -> i32").run() == 7


PAIR = ["%blank = llvm.mlir.poison : !llvm.struct<(i32, i32)>", "%pair = llvm.insertvalue %seven, %blank[0] : !llvm.struct<(i32, i32)>"]  # fmt: skip
LANES = ["%blank = llvm.mlir.poison : vector<2xi32>", "%v = llvm.insertelement %seven, %blank[%zero : i32] : vector<2xi32>"]  # fmt: skip
HALF_WRITTEN = ["%short = llvm.trunc %seven : i32 to i16", "llvm.store %short, %a : i16, !llvm.ptr"]
POISON = {
    "nsw": ["%r = llvm.add %least, %minus overflow<nsw> : i32"],
    "nuw": ["%r = llvm.sub %zero, %seven overflow<nuw> : i32"],
    "exact": ["%r = llvm.sdiv exact %least, %seven : i32"],
    "disjoint": ["%r = llvm.or disjoint %seven, %seven : i32"],
    "nneg": ["%w = llvm.zext nneg %minus : i32 to i64", "%r = llvm.trunc %w : i64 to i32"],
    "shift": ["%r = llvm.shl %seven, %minus : i32"],
    "ctlz": ['%r = "llvm.intr.ctlz"(%zero) <{is_zero_poison = true}> : (i32) -> i32'],
    "abs": ['%r = "llvm.intr.abs"(%least) <{is_int_min_poison = true}> : (i32) -> i32'],
    "unwritten": [moved(0), LOAD],
    "half written": [*HALF_WRITTEN, moved(0), LOAD],
    "member": [*PAIR, "%r = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i32)>"],
    "stored member": [*PAIR, "llvm.store %pair, %a : !llvm.struct<(i32, i32)>, !llvm.ptr", moved(4), LOAD],
    "lane": [*LANES, "%r = llvm.extractelement %v[%one : i64] : vector<2xi32>"],
    "no lane": [*LANES, "%r = llvm.extractelement %v[%size : i64] : vector<2xi32>"],
    "reduction": [*LANES, '%r = "llvm.intr.vector.reduce.add"(%v) : (vector<2xi32>) -> i32'],
    "inbounds": ["%p = llvm.getelementptr inbounds %a[17] : (!llvm.ptr) -> !llvm.ptr, i8", "%r = llvm.ptrtoint %p : !llvm.ptr to i32"],
}  # fmt: skip
DEFINED = {
    "member": [*PAIR, "llvm.store %pair, %a : !llvm.struct<(i32, i32)>, !llvm.ptr", moved(0), LOAD],
    "lane": [*LANES, "%w = llvm.add %v, %v : vector<2xi32>", "%x = llvm.sub %w, %v : vector<2xi32>", "%r = llvm.extractelement %x[%zero : i32] : vector<2xi32>"],
    "not chosen": ["%x = llvm.mlir.poison : i32", "%r = llvm.select %true, %seven, %x : i1, i32"],
    "the written half": [*HALF_WRITTEN, '"llvm.intr.memcpy"(%b, %a, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()', "%x = llvm.load %b : !llvm.ptr -> i16", "%r = llvm.zext %x : i16 to i32"],
}  # fmt: skip


@pytest.mark.parametrize("lines", POISON.values(), ids=POISON)
def test_poison_may_become_anything_but_not_the_other_way(lines):
    assert mlirnb.check(program(*lines), program(), entry="main").ok
    assert "poison" in str(verdict := mlirnb.check(program(), program(*lines), entry="main"))
    assert verdict.status == "wrong"


@pytest.mark.parametrize("lines", DEFINED.values(), ids=DEFINED)
def test_poison_beside_a_value_does_not_spread_to_it(lines):
    assert mlirnb.check(program(), program(*lines), entry="main").ok


def test_a_branch_on_poison_is_undefined():
    lines = ["%c = llvm.mlir.poison : i1", "llvm.cond_br %c, ^next, ^next", "^next:"]
    assert "depends on %c" in str(mlirnb.check(program(), program(*lines), entry="main"))


def test_a_supplied_function_takes_the_place_of_cs_own():
    calls = []
    assert program("llvm.call @abort() : () -> ()").run(library={"abort": lambda: calls.append(1)}) == 7
    assert calls == [1]
