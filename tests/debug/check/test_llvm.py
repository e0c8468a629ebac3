"""`run` and `check` follow a function across the change of calling convention."""

import ml_dtypes
import numpy as np
import pytest

import mlirnb

from helpers import oracle

pytestmark = pytest.mark.usefixtures("upstream")

SCALE = """
memref.global "private" @calls : memref<i64> = dense<0>
func.func @main(%x: memref<?x3xf32>, %by: f32, %n: index, %out: memref<3xi16, strided<[2], offset: 1>>) -> (memref<?x3xf32>, index) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %x, %c0 : memref<?x3xf32>
  %y = memref.alloc(%rows) {alignment = 64} : memref<?x3xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to 3 {
      %a = affine.load %x[%i, %j] : memref<?x3xf32>
      %b = arith.mulf %a, %by : f32
      affine.store %b, %y[%i, %j] : memref<?x3xf32>
    }
  }
  %short = arith.index_cast %n : index to i16
  affine.store %short, %out[2] : memref<3xi16, strided<[2], offset: 1>>
  %calls = memref.get_global @calls : memref<i64>
  %long = arith.index_cast %rows : index to i64
  affine.store %long, %calls[] : memref<i64>
  return %y, %n : memref<?x3xf32>, index
}"""
STAGES = "lower-affine convert-scf-to-cf finalize-memref-to-llvm convert-arith-to-llvm convert-cf-to-llvm convert-func-to-llvm reconcile-unrealized-casts".split()
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def arguments():
    return X, 2.0, 9, np.zeros(6, np.int16)[::2]


def lowered(text, pipeline=None):
    return mlirnb.parse(oracle.opt(text, pipeline or f"{oracle.FROM_TOSA},{oracle.TO_LLVM}"))


def edited(module, old, new):
    assert old in str(module)
    return mlirnb.parse(str(module).replace(old, new, 1))


@pytest.mark.parametrize("order", [STAGES, [*STAGES[:2], *STAGES[-2:1:-1], STAGES[-1]]], ids=["memrefs first", "functions first"])  # fmt: skip
def test_every_mixed_state_runs(order):
    trace = mlirnb.parse(SCALE).trace(mlirnb.external(",".join(order), tool=oracle.OPT, refine=False))
    verdict = trace.check(*arguments(), every_step=True)
    assert verdict.ok
    assert not verdict.skipped


@pytest.mark.parametrize(
    "pipeline",
    [
        "func.func(llvm-request-c-wrappers),lower-affine,convert-scf-to-cf,convert-to-llvm,canonicalize",
        "lower-affine,convert-scf-to-cf,finalize-memref-to-llvm{use-aligned-alloc use-generic-functions},convert-to-llvm",
        ",".join(f"{name}{{index-bitwidth=32}}" if "llvm" in name else name for name in STAGES),
    ],
    ids=["wrappers", "other allocators", "32-bit indices"],
)
def test_options_of_the_lowering(pipeline):
    text = SCALE.replace("{alignment = 64}", "")  # Aligning an address in 32 bits would lose the rest of it.
    assert mlirnb.check(mlirnb.parse(text), lowered(text, pipeline), *arguments()).ok


def test_bare_pointers():
    text = "func.func @main(%x: memref<2x3xf32>, %y: memref<2x3xf32>) {\n memref.copy %x, %y : memref<2x3xf32> to memref<2x3xf32>\n return }"
    bare = lowered(text, "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-to-llvm")
    assert mlirnb.check(mlirnb.parse(text), bare, X, 0 * X).ok
    bare.run(X, copy := 0 * X)
    assert (copy == X).all()


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("llvm.fmul", "llvm.fadd", "result 0"),
        ('llvm.icmp "slt"', 'llvm.icmp "sle"', "the run"),
        ("constant(2 : index)", "constant(1 : index)", "argument 3"),
        ("llvm.store %arg3", "llvm.store %arg4", "the global @calls"),
    ],
)
def test_faults_are_found(old, new, finding):
    after = lowered(SCALE, ",".join([*STAGES, "canonicalize"]))
    verdict = mlirnb.check(mlirnb.parse(SCALE), edited(after, old, new), *arguments())
    assert verdict.status == "wrong"
    assert finding in str(verdict)


def test_an_address_is_not_the_first_value_that_differs():
    before = lowered(SCALE, ",".join(STAGES))
    verdict = mlirnb.check(
        before, edited(before, "llvm.fmul", "llvm.fadd"), *arguments()[:3], np.zeros(6, np.int16)
    )
    assert verdict.first_value.expected.dtype == np.float32


def test_a_fault_in_a_wrapper_for_c_is_found():
    after = lowered(SCALE, f"func.func(llvm-request-c-wrappers),{','.join(STAGES)}")
    head, name, tail = str(after).partition("llvm.func @_mlir_ciface_main")
    swapped = mlirnb.parse(head + name + tail.replace("[3, 0]", "[3, 1]", 1))
    assert mlirnb.check(mlirnb.parse(SCALE), swapped, *arguments()).status == "wrong"
    assert after.run(*arguments()[:3], np.zeros(6, np.int16), entry="_mlir_ciface_main")[1] == 9


@pytest.mark.parametrize("last", ["", ",canonicalize"])
def test_a_lowered_function_runs_on_arrays(last):
    module, out = lowered(SCALE, ",".join(STAGES) + last), np.zeros(6, np.int16)
    for function in (module.run, module.compile()):
        result, n = function(np.asfortranarray(X), 2.0, 9, out)
        assert (result.dtype, result.tolist(), n, out[5]) == (X.dtype, (2 * X).tolist(), 9, 9)
        with pytest.raises(mlirnb.RunError, match="must hold float32"):
            function(X.astype(float), 2.0, 9, out)
        with pytest.raises(mlirnb.RunError, match=r"llvm.store.*out of bounds"):
            function(X, 2.0, 9, np.zeros(20, np.int16)[:5])


@pytest.mark.parametrize(
    ("type_", "value"),
    [
        ("tensor<0x3xf32>", X[:0]),
        ("tensor<f64>", np.array(2.5)),
        ("tensor<3xi1>", np.array([True, False, True])),
        ("tensor<2xi48>", np.array([-5, 2**40])),
        ("tensor<2xi4>", np.array([-5, 3], np.int8)),
        ("tensor<2xbf16>", np.array([-5, 3], ml_dtypes.bfloat16)),
        ("tensor<2xf8E5M2>", np.array([-5, 3], ml_dtypes.float8_e5m2)),
        ("tensor<2xui8>", np.array([200, 3], np.uint8)),
    ],
)
def test_elements(type_, value):
    text = f"""func.func @main(%x: {type_}) -> {type_} {{
      %empty = tensor.empty() : {type_}
      %y = linalg.copy ins(%x : {type_}) outs(%empty : {type_}) -> {type_}
      return %y : {type_} }}"""
    assert mlirnb.check(mlirnb.parse(text), lowered(text), value).ok


def test_vectors_and_unranked_memrefs():
    text = """func.func @main(%v: vector<2x3xf32>, %x: memref<*xf32>) -> (vector<2x3xf32>, memref<*xf32>, index) {
      %w = arith.addf %v, %v : vector<2x3xf32>
      %rank = memref.rank %x : memref<*xf32>
      return %w, %x, %rank : vector<2x3xf32>, memref<*xf32>, index }"""
    assert mlirnb.check(mlirnb.parse(text), lowered(text), X, X.copy()).ok


DECLARED = """func.func private @mine(memref<?xf32>, i32) -> (f32, memref<2xf32>) %s
func.func private @printMemrefF32(memref<*xf32>) %s
func.func @main(%%x: memref<?xf32>, %%n: i32) -> (f32, memref<2xf32>) {
  %%y:2 = call @mine(%%x, %%n) : (memref<?xf32>, i32) -> (f32, memref<2xf32>)
  %%any = memref.cast %%x : memref<?xf32> to memref<*xf32>
  call @printMemrefF32(%%any) : (memref<*xf32>) -> ()
  return %%y#0, %%y#1 : f32, memref<2xf32> }"""


@pytest.mark.parametrize("attributes", ["", "attributes {llvm.emit_c_interface}"])
def test_declared_functions(attributes):
    text, given = DECLARED % (attributes, attributes), (X[1].copy(), 3)
    before, after = mlirnb.parse(text), lowered(text)
    assert mlirnb.check(before, after, *given).ok
    assert mlirnb.check(
        before, after, *given, library={"mine": lambda x, n: (x.sum(), x[:2] * np.float32(n))}
    ).ok
    other = lowered(
        text.replace("  %y:2 = call @mine(%x, %n)", "%m = arith.addi %n, %n : i32 %y:2 = call @mine(%x, %m)")
    )
    assert "argument 1 of call 1 to @mine" in str(mlirnb.check(before, other, *given))


def test_library_calls_and_printing_need_no_first_state(capsys):
    text = """func.func private @printMemrefF32(memref<*xf32>)
    func.func @main(%a: memref<?x3xf32>, %b: memref<3x2xf32>, %c: memref<?x2xf32>) {
      linalg.matmul ins(%a, %b : memref<?x3xf32>, memref<3x2xf32>) outs(%c : memref<?x2xf32>)
      %any = memref.cast %c : memref<?x2xf32> to memref<*xf32>
      call @printMemrefF32(%any) : (memref<*xf32>) -> ()
      return }"""
    lowered(text, "convert-linalg-to-std,convert-to-llvm").run(
        X, X.T.copy(), out := np.zeros((2, 2), np.float32)
    )
    assert (out == X @ X.T).all()
    assert "[14,   50]" in capsys.readouterr().out


MULTIPLY_ADD = """llvm.func @main(%x: f32, %y: f32, %z: f32) -> f32 {
  %p = llvm.fmul %x, %y : f32
  %q = llvm.fadd %p, %z : f32
  %r = llvm.intr.exp(%q) : (f32) -> f32
  llvm.return %r : f32 }"""


def test_a_first_state_in_llvm_may_be_rounded_otherwise():
    before, given = mlirnb.parse(MULTIPLY_ADD), (1.1, 7.3, -8.0)
    fused = edited(before, "llvm.fadd %p, %z : f32", "llvm.intr.fma(%x, %y, %z) : (f32, f32, f32) -> f32")
    assert before.run(*given) != fused.run(*given)
    assert mlirnb.check(before, fused, *given).ok
    assert mlirnb.check(before, edited(before, "intr.exp", "intr.exp2"), *given).status == "wrong"


@pytest.mark.long
def test_arguments_are_made_up_for_a_first_state_in_llvm():
    before = lowered(SCALE, ",".join(STAGES))
    assert mlirnb.check(before, lowered(str(before), "canonicalize,cse")).ok
    assert mlirnb.check(before, edited(before, "llvm.fmul", "llvm.fdiv")).status == "wrong"


def test_the_values_of_a_lowered_function():
    values = mlirnb.parse(SCALE).apply("lower-to-llvm").values(*arguments())
    assert (values["result 0"] == 2 * X).all()
    assert values["%x.size0"] == 2
    assert "<byte 0 of 24>" in repr(values["%x.aligned"])
    assert "%x.aligned" in str(values)
