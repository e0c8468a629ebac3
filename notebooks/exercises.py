"""What marks the course's exercises. It holds the solutions too, so look away."""

from fractions import Fraction
from itertools import permutations, product
from numbers import Integral, Real

import numpy as np
from xdsl.dialects import arith, memref, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, ModuleOp, TensorType, VectorType, f32, i32
from xdsl.ir import BlockArgument
from xdsl.pattern_rewriter import RewritePattern
from xdsl.rewriter import InsertPoint, Rewriter

import mlirnb
from mlirnb import examples, exercise

LOADS = memref.LoadOp | vector.LoadOp | vector.TransferReadOp
PATIENCE = 5
"""In seconds, for a program that should end at once."""
SOLVER_SECONDS = 3
"""For each program that a pattern is tried on. After that, it is only tested."""


def described(answer):
    return f"{answer!r:.60} (of type {type(answer).__name__})"


def as_number(answer):
    if isinstance(answer, str) and answer.strip().isdecimal():
        return int(answer)
    is_whole = isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0
    assert is_whole, f"The answer is a whole number, not {described(answer)}."
    return int(answer)


def as_module(answer):
    if isinstance(answer, str):
        return mlirnb.parse(answer, "answer")
    assert isinstance(answer, mlirnb.Module | ModuleOp), (
        f"The answer is a module, or its text in quotes, not {described(answer)}."
    )
    return mlirnb.Module(answer) if isinstance(answer, ModuleOp) else answer


def ops_in(module, *names):
    return [op for op in module.op.walk() if op.name in names]


def function_of(module):
    """The one to mark: `@main`, or else the only one that no other calls."""
    called = {op.callee.string_value() for op in ops_in(module, "func.call")}
    defined = {op.sym_name.data: op for op in ops_in(module, "func.func") if op.body.blocks}
    names = ["main"] if "main" in defined else [name for name in defined if name not in called]
    assert defined, "There is no function in it. It needs a func.func @main(…) { … } around its ops."
    assert len(names) == 1, "It has several functions. Name the one to be marked @main."
    return defined[names[0]]


def traced(module, answer, example):
    """The trace of an answer that should be a pipeline."""
    is_text = isinstance(answer, str) and "-" in answer
    is_list = isinstance(answer, list | tuple) and not any(isinstance(item, Real) for item in answer)
    try:
        trace = module.trace(answer)
    except mlirnb.PassError as error:
        hint = f'A pipeline names its passes, as "{example}" does. This is {described(answer)}.'
        raise AssertionError(str(error) if is_text or is_list else hint) from None
    assert not trace.error, f"The pipeline failed: {trace.error}"
    return trace


def with_loops(trace):
    """The last state in which loops are still ops, and not yet jumps."""
    return next((step.before for step in trace if step.pass_name == "convert-scf-to-cf"), trace.result)


def why_not(trace, pattern, value):
    """The end of a hint: the reason that `pattern` gave for leaving `value` alone, if it gave one."""
    refusals = (r for r in trace.refusals if r.pattern == pattern and str(r.op).startswith(f"{value} "))
    return next((f" {r.pass_name} declined: {r.reason}." for r in refusals), "")


def require_same(found, expected, inputs, tolerance=1e-5):
    wrong = ~np.isclose(found, expected, rtol=tolerance, atol=tolerance)
    where = [int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape)]
    assert not wrong.any(), f"For {inputs}, element {where} is {found[*where]:g}, not {expected[*where]:g}."


@exercise("""
    trace = mlirnb.examples.mlp().trace("lower-tosa")
    answer = trace.find("tosa.erf")[0].index
""")
def first_erf(answer):
    trace = examples.mlp().trace("lower-tosa,lower-to-loops")
    index = answer.index if isinstance(answer, mlirnb.Step) else as_number(answer)
    assert index in range(len(trace)), f"There is no step {index}: they run from 0 to {len(trace) - 1}."
    step, first = trace[index], next(step for step in trace if step.op.name == "tosa.erf")
    side = "earlier" if first.index < index else "later"
    assert step.op.name == "tosa.erf", f"Step {index} works on {step.op}. The one you want comes {side}."
    assert step == first, f"Step {index} lowers a tosa.erf, but an earlier step lowers another."


@exercise(
    '''
    answer = """func.func @main(%x: f32, %y: f32) -> f32 {
      %xx = arith.mulf %x, %x : f32
      %yy = arith.mulf %y, %y : f32
      %sum = arith.addf %xx, %yy : f32
      %root = math.sqrt %sum : f32
      return %root : f32
    }"""
    ''',
    PATIENCE,
)
def hypotenuse(answer):
    function = function_of(module := as_module(answer))
    assert str(function.function_type) == "(f32, f32) -> f32", (
        f"Its type is {function.function_type}. It must take two f32 and give one: (f32, f32) -> f32."
    )
    rng = np.random.default_rng(0)
    seeded = rng.standard_normal((20, 2)) * 10 ** rng.uniform(-2, 3, (20, 1))
    for x, y in np.float32([(3, 4), (12, 5), (-8, 6), (2, -2), (0, 7), (7, 0), (0, 0), *seeded]):
        found, expected = module.run(x, y, entry=function.sym_name.data), np.hypot(x, y)
        slip = " That is x² + y²: its root is still to be taken." if np.isclose(found, expected**2) else ""
        assert np.isclose(found, expected, rtol=1e-5), (
            f"For x = {x:g} and y = {y:g} it gives {found:g}, not {expected:g}.{slip}"
        )


def takes(type_, array):
    """Whether the array has this type. xDSL gives a `?` as a negative size."""
    return (
        isinstance(type_, TensorType)
        and type_.element_type == f32
        and len(type_.get_shape()) == array.ndim
        and all(size < 0 or size == given for size, given in zip(type_.get_shape(), array.shape))
    )


@exercise('answer = mlirnb.examples.add("4x1", "1x5", "4x5")', PATIENCE)
def addition_table(answer):
    function = function_of(module := as_module(answer))
    type_, rng = function.function_type, np.random.default_rng(0)
    for _ in range(3):
        column, row = (np.float32(rng.integers(-99, 99, shape)) for shape in ((4, 1), (1, 5)))
        fitting = [pair for pair in permutations([column, row]) if all(map(takes, type_.inputs, pair))]
        assert len(type_.inputs) == 2 and fitting, (
            f"Its type is {type_}. It needs two f32 tensors: one of 4 rows and 1 column, and one of 1 row and 5."
        )
        assert len(type_.outputs) == 1 and takes(type_.outputs.data[0], column + row), (
            f"Its type is {type_}. It must return the table: an f32 tensor of 4 rows and 5 columns."
        )
        found = module.run(*fitting[0], entry=function.sym_name.data)
        require_same(found, column + row, f"the column {column.ravel()} and the row {row.ravel()}")
    return (
        'In answer.apply("tosa-to-linalg"), each operand is read at 0 in the dimension where its size is 1.'
    )


@exercise("""
    fraction, exponent = np.frexp(0.0123)
    answer = round(fraction * 2**31), 31 - int(exponent)
""")
def fixed_point(answer):
    assert isinstance(answer, tuple | list | np.ndarray) and np.shape(answer) == (2,), (
        f"The answer is a pair, (multiplier, shift), not {described(answer)}."
    )
    for name, number in zip(("multiplier", "shift"), answer):
        assert isinstance(number, Integral), (
            f"The {name} must be an integer, not {described(number)}. Python's round gives one."
        )
    multiplier, shift = map(int, answer)
    assert 2 <= shift <= 62, f"The shift, which comes second, must lie between 2 and 62. Yours is {shift}."
    assert multiplier < 2**31, f"{multiplier} does not fit in an i32, which ends at 2**31 - 1. Shift less."
    wanted, found = Fraction("0.0123"), Fraction(multiplier, 2**shift)
    stands_for = f"{multiplier} / 2**{shift} is {float(found):.12g}"
    assert abs(found - wanted) * 2**shift < 1, f"{stands_for}, not 0.0123."
    assert multiplier == round(wanted * 2**shift), f"{stands_for}. Round to the nearest multiplier."
    finest = max(n for n in range(63) if round(wanted * 2**n) < 2**31)
    assert found == Fraction(round(wanted * 2**finest), 2**finest), (
        f"{stands_for}. A larger shift leaves room for more digits: the multiplier may come close to 2**31."
    )


def depends_on(value, counter):
    is_computed = not isinstance(value, BlockArgument)
    return value is counter or (is_computed and any(depends_on(x, counter) for x in value.owner.operands))


def matrix_behind(buffer):
    """Which of a matmul's matrices a buffer is, or is a view of."""
    while not isinstance(buffer, BlockArgument) and buffer.owner.operands:
        buffer = buffer.owner.operands[0]
    return "ab"[buffer.index] if isinstance(buffer, BlockArgument) else "the result"


@exercise('answer = "linalg-interchange{order=0,2,1}"  # i, k, j')
def friendly_order(answer):
    a, b = np.split(np.random.default_rng(0).standard_normal((6, 12), np.float32), [5], axis=1)
    trace = traced(mlirnb.from_einsum("ki,kj->ij", a, b), answer, "linalg-interchange{order=1,0,2}")
    require_same(trace.result.run(a, b), a.T @ b, "random matrices")
    loops = with_loops(trace).apply("lower-to-loops,lower-affine")
    multiplications = ops_in(loops, "arith.mulf", "vector.fma")
    assert multiplications, "The matmul's loops are gone. Keep them, and change only their order."
    for multiplication in multiplications:
        body = multiplication.parent_block()
        counter = body.args[-1 if body.parent_op().name == "scf.parallel" else 0]
        for load in (op for op in body.ops if isinstance(op, LOADS)):
            buffer, rows = load.operands[0], list(load.indices)[:-1]
            while isinstance(view := buffer.owner, memref.SubviewOp):
                buffer, starts = view.source, view.static_offsets.get_values()
                rows += view.offsets[: starts[:-1].count(DYNAMIC_INDEX)]
            assert not any(depends_on(row, counter) for row in rows), (
                f"The innermost loop walks down a column of {matrix_behind(buffer)}: it changes the first "
                f"subscript. The sum is result[i, j] += a[k, i] * b[k, j].{why_not(trace, 'interchange', '%result')}"
            )


@exercise("""
    def answer(x):
        x[:] = np.sort(x)
""")
def supply_a_sort(answer):
    assert callable(answer), f"The answer is a function, named without (), not {described(answer)}."
    module = mlirnb.parse("""func.func private @sort(memref<5xf32>)
        func.func @main(%x: memref<5xf32>) { call @sort(%x) : (memref<5xf32>) -> ()  return }""")
    rng = np.random.default_rng(0)
    seeded = rng.normal(0, 50, (20, 5)).round(1)
    for before in np.float32([(3, 1, 4, 1, 5), *seeded, *permutations(seeded[0])]):
        try:
            module.run(after := before.copy(), library={"sort": answer})
        except mlirnb.RunError as error:
            cause = error
            while cause.__cause__:
                cause = cause.__cause__
            raise AssertionError(f"Called with the one array {before}, it raises {cause!r}.") from None
        slip = " Write into the array, as x[:] = … does: what you return, or assign to x, is lost."
        assert np.array_equal(after, np.sort(before)), (
            f"Given {before}, it leaves {after} in the buffer, not {np.sort(before)}."
            f"{slip if np.array_equal(after, before) else ''}"
        )


def storing_ones(module):
    """The same loops with every store made to store 1, so that a store of 0 leaves a mark too."""
    root = module.op
    for store in [op for op in root.walk() if isinstance(op, memref.StoreOp)]:
        if isinstance(store.memref, BlockArgument):
            one = arith.ConstantOp.from_int_and_width(1, store.value.type)
            Rewriter.insert_op(one, InsertPoint.before(store))
            store.operands[0] = one.result
    return mlirnb.Module(root)


@exercise(
    '''
    answer = """func.func @main(%visits: memref<12x12xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c12 = arith.constant 12 : index
      scf.for %i = %c0 to %c12 step %c1 {
        %stop = arith.subi %c12, %i : index
        scf.for %j = %c0 to %stop step %c1 {
          memref.store %c1, %visits[%i, %j] : memref<12x12xindex>
        }
      }
      return
    }"""
    ''',
    PATIENCE,
)
def triangle(answer):
    function = function_of(module := as_module(answer))
    assert [str(type_) for type_ in function.function_type.inputs] in (
        ["memref<12x12xindex>"],
        ["memref<12x12xi64>"],
    ), f"Its type is {function.function_type}. It must take one argument, a memref<12x12xindex>."
    assert ops_in(module, "scf.for"), (
        "It has no scf.for. Write its loops with that, and let the pass raise them."
    )
    others = ops_in(module, "scf.if", "affine.if", "scf.while", "scf.index_switch", "cf.cond_br", "cf.br")
    assert not others, f"The bounds of its scf.for loops alone must make the shape, with no {others[0].name}."
    trace = module.trace("raise-scf-to-affine")
    reasons = [refusal.reason for refusal in trace.refusals if refusal.op.name == "scf.for"]
    assert not ops_in(trace.result, "scf.for"), f"A loop does not raise: {'; '.join(reasons[:1])}."
    visits, stores = np.zeros((2, 12, 12), np.int64)
    module.run(visits, entry=function.sym_name.data)
    storing_ones(module).run(stores, entry=function.sym_name.data)
    for i, j in product(range(12), repeat=2):
        point = f"[{i}, {j}], where i + j is {i + j}"
        if i + j < 12:
            assert stores[i, j] or visits[i, j], f"It stores nothing at {point}."
            assert visits[i, j] == 1, f"Starting from zeros, it leaves {visits[i, j]} at {point}, and not 1."
        else:
            assert not (stores[i, j] or visits[i, j]), f"It stores at {point}. A loop must stop before that."


def require_right(trace, case, calls, spelled=None):
    """Gives the verdict of a proof. The arguments in `calls` are tried first, as they make a plainer hint.

    `spelled` takes the arguments that show a fault, and gives them as text for the hint.
    """
    assert not trace.error, f"On {case}, it fails: {trace.error}"
    for arguments in calls:
        if not (verdict := trace.check(*arguments)).ok:
            break
    else:
        verdict = trace.prove(*calls[0], seconds=SOLVER_SECONDS)
    if verdict.status == "wrong":
        inputs = f". For {spelled(*verdict.arguments)}," if spelled else ":"
        raise AssertionError(f"It changes {case}{inputs} {verdict.differences[0]}.")
    assert verdict.ok, f"On {case}, it could not be checked. {verdict.doubts[0].reason}"
    return verdict


def how_sure(verdicts):
    """What a mark may say of a pattern. A proof is of the rewrites that it made, and not of its Python."""
    reasons = [proof.reason for verdict in verdicts for proof in verdict.proofs if proof.reason]
    if all(verdict.status == "proved" for verdict in verdicts):
        return f"On the {len(verdicts)} programs that it was given, it is proved for every input."
    return f"It was only tested{f', and has no proof: {reasons[0]}' if reasons else ''}."


PROGRAMS = {
    # What it computes: its ops, and whether the result is always zero.
    "x - x": ("%r = arith.subi %x, %x : T", True),
    "x - y": ("%r = arith.subi %x, %y : T", False),
    "x + x": ("%r = arith.addi %x, %x : T", False),
    "p - p, where p = x * y": ("%0 = arith.muli %x, %y : T  %r = arith.subi %0, %0 : T", True),
    "x * y - x * x": (
        "%0 = arith.muli %x, %y : T  %1 = arith.muli %x, %x : T  %r = arith.subi %0, %1 : T",
        False,
    ),
}
INTEGERS = {"i32": np.int32, "i8": np.int8, "i64": np.int64, "index": np.int64}


@exercise("""
    from xdsl.dialects import arith

    @mlirnb.pattern
    def answer(op: arith.SubiOp, rewriter):
        if op.lhs is not op.rhs:
            raise mlirnb.NoMatch("the operands differ")
        rewriter.replace(op, arith.ConstantOp.from_int_and_width(0, op.result.type))
""")
def subtract_itself(answer):
    parts = answer if isinstance(answer, list | tuple) else [answer]
    assert not any(isinstance(part, str) for part in parts), (
        f"The answer is a pattern of your own, named without quotes, not {described(answer)}."
    )
    rng, verdicts = np.random.default_rng(0), []
    for (type_, dtype), (formula, (ops, is_zero)) in product(INTEGERS.items(), PROGRAMS.items()):
        text = f"func.func @main(%x: T, %y: T) -> T {{ {ops}  return %r : T }}".replace("T", type_)
        trace, case = mlirnb.parse(text, formula).trace(answer), f"{formula}, in {type_}"
        calls = dtype([(7, 3), *rng.integers(-11, 12, (2, 2))])
        verdicts.append(require_right(trace, case, calls, "x = {} and y = {}".format))
        returned = ops_in(trace.result, "func.return")[0].operands[0].owner
        reason = next((f"It declined: {r.reason}." for r in trace.refusals), "Is it for arith.SubiOp?")
        assert not is_zero or isinstance(returned, arith.ConstantOp), (
            f"{case}, does not become a constant, which the pattern must give to rewriter.replace. {reason}"
        )
    return how_sure(verdicts)


@exercise('answer = sum(op.name == "tosa.conv2d" for op in mlirnb.examples.resnet().op.walk())')
def convolutions(answer):
    given, count = as_number(answer), len(ops_in(examples.resnet(), "tosa.conv2d"))
    assert given == count, (
        f"It has {'more' if count > given else 'fewer'} than {given}. "
        "Count the ops of model.op.walk() whose name is exactly tosa.conv2d."
    )


@exercise("answer = 3  # two for the output layer, but only one for the hidden layer")
def backward_products(answer):
    given = as_number(answer)
    assert given != 5, "That is all of them. Two are in the forward direction."
    assert given != 4, "Two for each would give the gradient of x too. Does anything ask for that?"
    assert given == 3, f"It has {'more' if given < 3 else 'fewer'} than {given}. Look at each step's layer."
    return "A layer needs one for its weights, and one for its input. The first layer's input needs none."


RAGGED = """!t = tensor<50x50xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %result = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %result : !t
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
%matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
LINES
transform.yield
}
}"""


@exercise(
    """answer = '''
%term, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 16, 1] : (!op) -> (!op, !op, !op, !op)
transform.structured.vectorize %term vector_sizes [4, 16, 1] : !op
'''"""
)
def ragged_tiles(answer):
    assert isinstance(answer, str), f"The answer is lines of a script, in quotes, not {described(answer)}."
    trace = mlirnb.parse(RAGGED.replace("LINES", answer), "answer").trace("transform-interpreter")
    assert not trace.error, f"The script failed: {trace.error}"
    assert not ops_in(trace.result, "linalg.matmul", "linalg.generic"), (
        "The matmul is still there. transform.structured.vectorize turns it into vector ops."
    )
    lanes = [
        result.type.element_count()
        for op in trace.result.op.walk()
        for result in op.results
        if isinstance(result.type, VectorType)
    ]
    assert lanes, "It has no vectors. A tile needs more than one element for that."
    assert max(lanes) <= 512, f"A vector of {max(lanes)} lanes fits in no processor's registers. Tile first."
    a, b, c = np.random.default_rng(0).standard_normal((3, 50, 50), np.float32)
    require_same(trace.result.run(a, b, c), a @ b + c, "random matrices", tolerance=1e-3)


def is_in_parallel_loop(op):
    return op is not None and (op.name.endswith(".parallel") or is_in_parallel_loop(op.parent_op()))


@exercise('answer = "pack-operands,linalg-vectorize,parallelize"')
def full_schedule(answer):
    trace = traced(examples.matmul(384), answer, "linalg-fuse,approximate-math")
    assert any(step.pattern == "pack_into_panels" for step in trace), "The right operand is not packed." + (
        why_not(trace, "pack_into_panels", "%result")
        or " pack-operands does that, as long as the matmul is still a linalg op on tensors."
    )
    multiplications = [
        op
        for op in ops_in(with_loops(trace), "arith.mulf", "vector.fma")
        if isinstance(type_ := op.results[0].type, VectorType) and type_.element_count() > 1
    ]
    assert multiplications, "The matmul still multiplies one number at a time." + (
        why_not(trace, "tile_into_register_tiles", "%result")
        or " linalg-vectorize changes that, as long as the matmul is still a linalg op."
    )
    assert all(map(is_in_parallel_loop, multiplications)), (
        "The matmul is in no parallel loop, so one thread does it all. That is the job of parallelize."
    )
    for a, b in np.random.default_rng(0).standard_normal((2, 2, 384, 384), np.float32):
        require_same(trace.result.run(a, b), a @ b, "random matrices", tolerance=1e-3)


@exercise('answer = "arith.floordivsi"')
def floor_division(answer):
    name = getattr(answer, "name", answer)  # An op's class has one.
    assert isinstance(name, str), f"The answer is an op's name, in quotes, not {described(answer)}."
    name = f"arith.{name.strip().removeprefix('arith.')}"
    assert name in (op.name for op in arith.Arith.operations), f"arith has no op named {answer}."
    try:
        module = mlirnb.parse(
            f"func.func @main(%a: i32, %b: i32) -> i32 {{ %q = {name} %a, %b : i32  return %q : i32 }}"
        )
    except mlirnb.ParseError:
        raise AssertionError(f"{name} does not make an integer of two others, as is needed here.") from None
    rng = np.random.default_rng(0)
    seeded = zip(rng.integers(-99, 99, 20).tolist(), rng.choice([-7, -2, 3, 5], 20).tolist())
    for a, b in [(-3, 8), (11, 8), (-16, 8), *seeded]:
        found = module.run(a, b)
        assert found == a // b, (
            f"For {a} and {b}, {name} gives {found}. {a} / {b}, rounded down, is {a // b}."
        )


def as_pattern(answer):
    assert hasattr(answer, "op_types") or isinstance(answer, RewritePattern), (
        f"The answer is a function under @mlirnb.pattern, named without quotes, not {described(answer)}."
    )
    return answer


EVERY_GREY = np.arange(256, dtype=np.int32).reshape(8, 32)


@exercise('''
    @mlirnb.pattern(on=["pix.scale"])
    def answer(op, rewriter):
        """A negative amount makes all black, for good. Any amount past 255 does what 255 does."""
        inner = mlirnb.match_producer(op.source, "pix.scale")
        first, second = int(mlirnb.match_constant(inner.amount)), int(mlirnb.match_constant(op.amount))
        b = mlirnb.Builder(rewriter)
        product = b.constant(min(max(first, 0) * max(second, 0), 255), op.amount.type)
        b.replace_op(op, b.emit(type(op), inner.source, product, result=op.result.type))
''')
def scale_once(answer):
    verdicts = []
    for first, second in [(2, 3), (7, 1), (0, 5), (20, 30), (3, -2), (-3, 2), (-2, -3), (2**16, 2**16)]:
        trace = mlirnb.parse(f"""func.func @main(%photo: !pix.image) -> !pix.image {{
          %first = arith.constant {first} : i32
          %second = arith.constant {second} : i32
          %once = pix.scale %photo by %first
          %twice = pix.scale %once by %second
          return %twice : !pix.image
        }}""").trace([as_pattern(answer), "dce"])
        case = f"scaling by {first} and then by {second}"
        verdicts.append(require_right(trace, case, [[EVERY_GREY]]))
        reasons = [r.reason for r in trace.refusals if r.pass_name != "dce"] or ["it is not for pix.scale"]
        assert not (0 < first * second < 256 and first > 0) or len(ops_in(trace.result, "pix.scale")) < 2, (
            f"It leaves {case} as two ops: {reasons[-1]}."
        )
    return how_sure(verdicts)


@exercise("""
    @mlirnb.pattern(on=["pix.lighter"])
    def answer(op, adaptor, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, b.elementwise(lambda x, y: x.maximum(y), adaptor.source, adaptor.other))
""")
def lower_lighter(answer):
    module = mlirnb.parse("""func.func @main(%a: !pix.image, %b: !pix.image) -> !pix.image {
      %lighter = pix.lighter %a, %b
      return %lighter : !pix.image
    }""")
    types = mlirnb.TypeConverter({function_of(module).args[0].type: TensorType(i32, [DYNAMIC_INDEX] * 2)})
    mlirnb.register_conversion(
        "your-lowering", as_pattern(answer), mlirnb.ConversionTarget(illegal="pix"), types
    )
    shuffled = np.random.default_rng(0).permuted(EVERY_GREY, axis=None)
    every_pair = np.indices((256, 256), np.int32)
    trace = module.trace("your-lowering")
    return how_sure([require_right(trace, "the lighter of two images", [(EVERY_GREY, shuffled), every_pair])])


@exercise("answer = 6, (3, 3), (2, 6)")
def describe_a_view(answer):
    form = f"The answer is an offset, two sizes and two strides, as in 0, (4, 6), (6, 1), not {described(answer)}."
    assert isinstance(answer, list | tuple) and len(answer) == 3, form
    assert all(np.shape(pair) == (2,) for pair in answer[1:]), form
    offset, *sizes, down, across = map(as_number, [answer[0], *answer[1], *answer[2]])
    a = np.arange(24).reshape(4, 6)
    wanted = a[1:, ::2].T
    assert tuple(sizes) == wanted.shape, (
        f"Its sizes are not {tuple(sizes)}. How many rows and columns are kept?"
    )
    for (i, j), number in np.ndenumerate(wanted):
        found = offset + i * down + j * across
        assert found == number, (
            f"Its element [{i}, {j}] is a[{number // 6}, {number % 6}], which is {number} elements into a. "
            f"Your descriptor gives {found}. Offsets and strides count elements, not bytes."
        )


DIVISORS = 998_244_353, 1_000_000_007, 2_000_000_000


@exercise('''
    from xdsl.dialects import arith
    from xdsl.dialects.builtin import i32, i64

    @mlirnb.pattern
    def answer(op: arith.DivUIOp, rewriter):
        """The estimate is the quotient or one less. What is left over tells which."""
        d = int(mlirnb.match_constant(op.rhs))
        if op.result.type != i32 or d < 2:
            raise mlirnb.NoMatch("it is for an i32, and a divisor from 2 to 2**31 - 1")
        b = mlirnb.Builder(rewriter)
        x = b.term(op.lhs).to(i32, unsigned=True).to(i64, unsigned=True)
        estimate = x * (2**32 // d) >> 32
        b.replace_op(op, (x - estimate * d < d).select(estimate, estimate + 1).to(i32))
''')
def quotient(answer):
    verdicts = []
    for d in DIVISORS:
        trace = mlirnb.parse(f"""func.func @main(%x: i32) -> i32 {{
          %d = arith.constant {d} : i32
          %q = arith.divui %x, %d : i32
          return %q : i32
        }}""").trace(as_pattern(answer))
        case, calls = f"x / {d}", np.int32([[7], [d + 7], [d]])
        verdicts.append(require_right(trace, case, calls, lambda x: f"x = {int(x) % 2**32}"))
        reason = next((f" It declined: {r.reason}." for r in trace.refusals), " Is it for arith.DivUIOp?")
        left = [op.name for op in trace.result.op.walk() if "div" in op.name or "rem" in op.name]
        assert not left, f"{case} still has an {left[0]}.{'' if len(trace) else reason}"
    return how_sure(verdicts)
