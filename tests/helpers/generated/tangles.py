"""Seeded functions whose blocks branch anywhere: loops with several exits, latches and entries, in any nesting."""

from helpers.generated.writing import Text

TYPES, SIZE = ("i32", "index", "f32"), 11
"""Each block takes the fuel that is left, a number that steers, and a float."""
BUFFER = f"memref<{SIZE}xf32>"


def _successors(rng, count):
    """The first of each block lies ahead, and is taken once the fuel is spent."""
    reach = rng.choice([2, 3, count])
    near = [range(max(block - reach, 1), min(block + reach, count) + 1) for block in range(count)]
    return [[block + 1, *rng.choices(near[block], k=rng.choice([0, 1, 1, 1, 3]))] for block in range(count)]


def _dominators(successors):
    found = [{0}, *(set(range(len(successors) + 1)) for _ in successors)]
    for _ in successors:
        for block, targets in enumerate(successors):
            for target in targets:
                found[target] &= found[block] | {target}
    return found


def _compute(text, buffer, fuel, numbers, floats):
    """From any of the values in sight."""
    choose = text.rng.choice
    factor, size = text.constant(choose([3, 5, 7, 2**61 + 1])), text.constant(SIZE)
    mixed = text.value(f"arith.muli {choose(numbers)}, {factor} : index")
    shift = text.value(f"arith.index_cast {fuel} : i32 to index")
    number = text.value(f"arith.addi {mixed}, {shift} : index")
    place = text.value(f"arith.remui {number}, {size} : index")
    loaded = text.value(f"memref.load {buffer}[{place}] : {BUFFER}")
    float_ = text.value(f"arith.{choose(['addf', 'subf', 'minimumf'])} {loaded}, {choose(floats)} : f32")
    if text.chance(0.5):
        text.add(f"memref.store {float_}, {buffer}[{place}] : {BUFFER}")
    return number, place, float_


def _branch(text, targets, fuel, place, numbers, floats):
    left = text.value(f"arith.subi {fuel}, {text.constant(1, 'i32')} : i32")
    passed = (f"{left}, {text.rng.choice(numbers)}, {text.rng.choice(floats)}" for _ in targets)
    ahead, *others = (f"^b{n}({values} : {', '.join(TYPES)})" for n, values in zip(targets, passed))
    if not others:
        return text.add(f"cf.br {ahead}")
    may = text.value(f"arith.cmpi sgt, {left}, {text.constant(0, 'i32')} : i32")
    if len(others) == 1:
        wants = text.value(f"arith.cmpi ult, {place}, {text.constant(text.rng.randrange(3, SIZE))} : index")
        return text.add(f"cf.cond_br {text.value(f'arith.andi {may}, {wants} : i1')}, {others[0]}, {ahead}")
    flag = text.value(f"arith.index_cast {place} : index to i8")
    flag = text.value(f"arith.select {may}, {flag}, {text.constant(-1, 'i8')} : i8")
    cases = (f"{case}: {others[case % 3]}" for case in text.rng.sample(range(SIZE), 6))
    return text.add(f"cf.switch {flag} : i8, [default: {ahead}, {', '.join(cases)}]")


def tangle(rng):
    text, successors = Text(rng), _successors(rng, rng.randint(2, 12))
    buffer, dominators = text.array_parameter(BUFFER, [SIZE], "f32"), _dominators(successors)
    arguments = [text.scalar_parameter(number, type_) for number, type_ in zip((60, 4, 1.0), TYPES)]
    defined = []
    for block, targets in enumerate([*successors, None]):
        if block:
            arguments = [text.name() for _ in TYPES]
            text.add(f"^b{block}({', '.join(map('{}: {}'.format, arguments, TYPES))}):")
        fuel, *own = arguments
        in_sight = [own, *(pair for other in sorted(dominators[block] - {block}) for pair in defined[other])]
        number, place, float_ = _compute(text, buffer, fuel, *zip(*in_sight))
        defined.append([own, (number, float_)])
        if targets:
            _branch(text, targets, fuel, place, *zip(*in_sight, (number, float_), (number, float_)))
    return text.program([(fuel, "i32"), (number, "index"), (float_, "f32")], [])
