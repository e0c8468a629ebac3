"""What `lower-to-llvm` gives, really compiled, computes what the first state does."""

import random
import subprocess
from pathlib import Path

import pytest
from passes.filecheck.cases import load_cases
from passes.filecheck.runner import arguments_for, parsed
from passes.test_tosa_lowering_random import random_program

import mlirnb
from mlirnb import examples
from mlirnb.execution.entries import find_entry
from mlirnb.ir.types import is_vector
from mlirnb.rewrite.passes import PASSES

from helpers import generated, oracle
from helpers.common import assert_agree
from helpers.generated import stablehlo, tensor_updates, vector_scripts
from helpers.generated.comparing import Outcome
from helpers.linking import FOR_C, compile_object, linked, translate

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("upstream")]

OWN_PASSES = [name for name, pass_ in PASSES.items() if pass_.__module__.startswith("mlirnb.passes.llvm.")]
FILES = [Path(__file__).parent.parent / f"filecheck/{name}.mlir" for name in OWN_PASSES]


def through_buffers(module):
    """C has no way to pass a vector, so `@main` takes and gives buffers, and calls the old one."""
    signature = find_entry(module.op, "main").function_type
    if not any(map(is_vector, (*signature.inputs, *signature.outputs))):
        return module

    def outside(type_):
        return str(type_).replace("vector", "memref") if is_vector(type_) else str(type_)

    def corner(type_):
        return f"[{', '.join(['%c0'] * len(type_.shape))}] : {outside(type_)}, {type_}"

    lines = ["%c0 = arith.constant 0 : index"]
    for n, type_ in enumerate(signature.inputs):
        lines.append(f"%a{n} = vector.load %x{n}{corner(type_)}" if is_vector(type_) else "")
    given = ", ".join(f"%{'a' if is_vector(type_) else 'x'}{n}" for n, type_ in enumerate(signature.inputs))
    results = ", ".join(
        f"%{'v' if is_vector(type_) else 'r'}{n}" for n, type_ in enumerate(signature.outputs)
    )
    lines.append(f"{results}{' =' * bool(results)} call @inner({given}) : {signature}")
    for n, type_ in enumerate(signature.outputs):
        if is_vector(type_):
            lines.append(
                f"%r{n} = memref.alloc() : {outside(type_)}\nvector.store %v{n}, %r{n}{corner(type_)}"
            )
    inputs = ", ".join(f"%x{n}: {outside(type_)}" for n, type_ in enumerate(signature.inputs))
    outputs = ", ".join(map(outside, signature.outputs))
    lines.append(f"return {results.replace('%v', '%r')}{' : ' * bool(results)}{outputs}")
    head, _, tail = str(module).replace("@main", "@inner").rpartition("}")
    return mlirnb.parse(
        f"{head} func.func @main({inputs}) -> ({outputs}) {{ {chr(10).join(lines)} }} }}{tail}"
    )


def lowering_cases():
    return [case for path in FILES for case in load_cases(path) if case.has_checks and case.has_values]


@pytest.mark.parametrize("case", lowering_cases(), ids=str)
def test_the_cases_of_each_pass(case):
    module = parsed(case)
    lowered = through_buffers(module).apply(FOR_C)
    if (
        "@elsewhere" in case.text or "-> tensor<*" in case.text
    ):  # `linked` supplies no function, and knows ranks.
        assert "define void @_mlir_ciface_main(ptr" in translate(lowered)
        return
    compiled = linked(lowered)
    for arguments in arguments_for(case):
        assert_agree(compiled, module.run, *arguments)


@pytest.mark.parametrize("seed", range(6))
def test_tosa(seed):
    module, inputs = random_program(seed, dynamic=seed % 3 == 0)
    start = module.apply(["", "optimize", "lower-tosa,lower-to-loops,convert-scf-to-cf"][seed // 2 % 3])
    assert_agree(linked(start.apply(FOR_C)), module.run, *inputs, tolerance=1e-4)


@pytest.mark.parametrize("seed", range(15))
def test_generated_programs(seed):
    """Some have arguments that overlap, for which `optimize` keeps a plain copy."""
    program = generated.program(seed)
    module = mlirnb.parse(program.text)
    expected = Outcome.of(module.run, program)
    pipeline = random.Random(seed).choice(
        ["", "optimize", "optimize" if program.overlaps else program.schedule]
    )
    compiled = linked(module.apply(pipeline).apply(FOR_C))
    if not expected.error:
        Outcome.of(compiled, program).assert_matches(expected, pipeline)


@pytest.mark.parametrize("seed", range(0, 40, 5))
def test_stablehlo(seed):
    program = stablehlo.program(seed, dynamic=seed % 2 == 1)
    module = mlirnb.parse(program.text)
    got = linked(module.apply(FOR_C))(*program.arguments)
    stablehlo.assert_same(program, got, module.run(*program.arguments), zeros_have_signs=False)


@pytest.mark.parametrize("seed", range(6))
def test_scripts_that_vectorize(seed):
    text, arguments = vector_scripts.vectorized(seed)
    module = mlirnb.parse(text)
    assert_agree(linked(module.apply(f"transform-interpreter,{FOR_C}")), module.run, *arguments)


@pytest.mark.parametrize("seed", range(4))
def test_tensors_that_are_updated(seed):
    text, arguments = tensor_updates.program(seed)
    module = mlirnb.parse(text)
    assert_agree(linked(module.apply(FOR_C)), module.run, *arguments)


@pytest.mark.parametrize("start", ["", "optimize{target=avx2}"])
def test_every_step_is_right(start):
    module = examples.softmax(rows=2, columns=3).apply(start)
    verdict = module.trace("lower-to-llvm").check(*examples.inputs(module), every_step=True)
    assert verdict.ok
    assert not verdict.skipped


def test_it_prints_what_the_interpreter_prints(capsys):
    module = mlirnb.parse("""func.func private @printMemrefF32(tensor<*xf32>)
    func.func @main() {
      %x = arith.constant dense<[[1.5, -2.0], [0.25, 1.0e10]]> : vector<2x2xf32>
      %half = arith.truncf %x : vector<2x2xf32> to vector<2x2xbf16>
      %signs = arith.cmpf olt, %x, %x : vector<2x2xf32>
      %n = arith.constant -1 : index
      %byte = arith.constant -1 : i8
      %t = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
      %any = tensor.cast %t : tensor<2xf32> to tensor<*xf32>
      vector.print %half : vector<2x2xbf16>
      vector.print %signs : vector<2x2xi1>
      vector.print %n : index
      vector.print %byte : i8
      vector.print str "größer\\n"
      call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
      return
    }""")
    module.run()
    printed = [capsys.readouterr().out, oracle.execute(module.apply("lower-to-llvm")).decode()]
    ours, theirs = (sorted(line for line in text.splitlines() if "base@" not in line) for text in printed)
    assert ours == theirs
    assert "[3,  4]" in theirs


def test_a_program_in_c(tmp_path):
    """It calls one form of a function directly and the other by pointers, and defines one. An assertion aborts."""
    row = "memref<?xf32, strided<[?], offset: ?>>"
    module = mlirnb.parse(f"""func.func private @first({row}) -> f32 attributes {{llvm.emit_c_interface}}
    func.func @scaled(%x: {row}, %is_fine: i1) -> (f32, memref<2xf32>) attributes {{llvm.emit_c_interface}} {{
      cf.assert %is_fine, "not fine"
      %k = call @first(%x) : ({row}) -> f32
      %both = memref.alloc() : memref<2xf32>
      linalg.fill ins(%k : f32) outs(%both : memref<2xf32>)
      return %k, %both : f32, memref<2xf32>
    }}
    func.func @length(%x: {row}) -> index {{
      %c0 = arith.constant 0 : index
      %n = memref.dim %x, %c0 : {row}
      return %n : index
    }}""")
    (tmp_path / "main.c").write_text("""#include <stdio.h>
    #include <stdlib.h>
    typedef struct { float *allocated, *aligned; long offset, size, stride; } Row;
    typedef struct { float k; Row both; } Results;
    void _mlir_ciface_scaled(Results *, Row *, _Bool);
    long length(float *, float *, long, long, long);
    float _mlir_ciface_first(Row *x) { return x->aligned[x->offset]; }
    int main(void) {
      float data[] = {1, 2, 3, 4};
      Row x = {data, data, 1, 2, 2};
      Results r;
      setbuf(stdout, NULL);
      _mlir_ciface_scaled(&r, &x, 1);
      printf("%g %g %ld\\n", r.k, r.both.aligned[1], length(data, data, 0, 3, 1));
      free(r.both.allocated);
      _mlir_ciface_scaled(&r, &x, 0);
    }""")
    compile_object(module.apply("lower-to-llvm"), tmp_path / "code.o")
    subprocess.run(["gcc", "main.c", "code.o"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("2 2 3\nnot fine\n", -6)
