"""One linalg op of any maps, with a script that tiles, vectorizes, hoists and lowers it. Its numbers are small and whole."""

from random import Random

import numpy as np

from helpers.generated.scripts import ANY, script

BODIES = {
    "product": "%p = arith.mulF %x, %y : T\n%r = arith.addF %old, %p : T",
    "sum": "%p = arith.subF %x, %y : T\n%r = arith.addF %p, %old : T",
    "greatest": "%p = arith.addF %x, %y : T\n%r = arith.MAX %old, %p : T",
    "quotient": "%p = arith.DIV %x, %y : T\n%r = arith.MAX %p, %old : T",
    "index": "%i = linalg.index LOOP : index\n%n = arith.index_cast %i : index to i64\n%m = arith.CAST %n : i64 to T\n"
    "%p = arith.mulF %x, %m : T\n%r = arith.addF %old, %p : T",
}
WORDS = {
    "f32": {"F": "f", "MAX": "maximumf", "DIV": "divf", "CAST": "sitofp"},
    "i32": {"F": "i", "MAX": "maxsi", "DIV": "divsi", "CAST": "trunci"},
}
LOWERINGS = (
    "vector.lower_contraction",
    "vector.lower_contraction lowering_strategy = parallelarith",
    "vector.lower_outerproduct",
    "vector.lower_multi_reduction",
    "vector.lower_transpose",
    "vector.transfer_to_scf full_unroll = true",
    "vector.lower_transfer",
    "tensor.fold_tensor_subset_ops_into_vector_transfers",
    "canonicalization",
)
RAISINGS = (
    "vector.lower_masked_transfers",
    "vector.transfer_permutation_patterns",
    "vector.reduction_to_contract",
)


def _subscripts(random, sizes, kept):
    """An input's subscripts, with the size of each. Some step over elements, and some slide a window."""
    loops = random.sample(range(len(sizes)), random.randint(1, len(sizes)))
    subscripts = [(f"d{loop}", sizes[loop]) for loop in loops]
    first, unused = loops[0], [d for d in range(len(sizes)) if d not in (*loops, *kept)]
    if first in kept and random.random() < 0.4:
        step, start = random.choice([1, 2]), random.choice([0, 1])
        window = f" + d{unused[0]}" if unused else ""
        reach = step * (sizes[first] - 1) + start + (sizes[unused[0]] if unused else 1)
        subscripts[0] = f"d{first} * {step} + {start}{window}", reach
    return subscripts


def _payload(random, sizes, kept, is_dynamic, kind):
    element, count = random.choice(list(WORDS)), len(sizes)
    whole = [(f"d{loop}", sizes[loop]) for loop in random.sample(range(count), count)]
    operands = [_subscripts(random, sizes, kept), whole, [(f"d{loop}", sizes[loop]) for loop in kept]]
    is_matmul = len(kept) < count and len(kept) > 0 and random.random() < 0.6
    if is_matmul:  # Each input lacks a loop that the output has.
        operands[0] = [entry for entry in random.sample(whole, count) if entry[0] != f"d{kept[-1]}"]
        operands[1] = [entry for entry in whole if len(kept) == 1 or entry[0] != f"d{kept[0]}"]
    loops = ", ".join(f"d{loop}" for loop in range(count))
    maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(text for text, _ in own)})>" for own in operands)
    types = [
        f"{kind}<{''.join('?x' if is_dynamic else f'{n}x' for _, n in own)}{element}>" for own in operands
    ]
    iterators = ", ".join('"parallel"' if loop in kept else '"reduction"' for loop in range(count))
    body = BODIES["product"] if is_matmul else random.choice(list(BODIES.values()))
    body = body.replace("LOOP", str(random.randrange(count)))
    for word, spelling in WORDS[element].items():
        body = body.replace(word, spelling)
    result, returned = (f"-> {types[2]}", f"%out : {types[2]}") if kind == "tensor" else ("", "")
    text = f"""func.func @main(%a: {types[0]}, %b: {types[1]}, %c: {types[2]}) {result} {{
      {"%out =" if result else ""} linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
          ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]}) {{
      ^bb0(%x: {element}, %y: {element}, %old: {element}):
        {body.replace("T", element)}
        linalg.yield %r : {element}
      }} {result}
      return {returned}
    }}\n"""
    numbers = np.random.default_rng(random.randrange(2**32))
    dtype = {"f32": "f", "i32": "i"}[element]
    return text, [np.array(numbers.choice([-2, -1, 1, 2, 4], [n for _, n in own]), dtype) for own in operands]


def in_two_halves(seed):
    """A module whose script vectorizes, a script that raises and lowers what MLIR makes of that, and arguments."""
    random = Random(seed)
    sizes = [random.choice([1, 2, 3, 4]) for _ in range(random.randint(2, 4))]
    kept = random.sample(range(len(sizes)), random.randint(0, len(sizes)))
    is_dynamic = random.random() < 0.3
    payload, arguments = _payload(random, sizes, kept, is_dynamic, random.choice(["tensor", "memref"]))
    lanes = f"vector_sizes {[size + random.choice([0, 1]) for size in sizes]}" if is_dynamic else ""
    first = [
        '%op = transform.structured.match ops{["linalg.generic"]} in %root : (ANY) -> ANY',
        f"transform.structured.vectorize %op {lanes} : ANY",
    ]
    second = ['%f = transform.structured.match ops{["func.func"]} in %root : (ANY) -> ANY']
    for names in (RAISINGS, random.sample(LOWERINGS, 4)):
        chosen = "\n".join(f"transform.apply_patterns.{name}" for name in names)
        second.append(f"transform.apply_patterns to %f {{\n{chosen}\n}} : ANY")
    return (payload + script(first)).replace("ANY", ANY), script(second).replace("ANY", ANY), arguments


def vectorized(seed):
    """The text of a module with its script, and arguments."""
    random = Random(seed)
    sizes = [random.choice([1, 2, 3, 4, 5, 8]) for _ in range(random.randint(1, 4))]
    kept = random.sample(range(len(sizes)), random.randint(0, len(sizes)))
    is_dynamic, kind = random.random() < 0.3, random.choice(["tensor", "tensor", "memref"])
    payload, arguments = _payload(random, sizes, kept, is_dynamic, kind)
    tiles = [random.choice([0, 2, 4] if loop in kept else [0, 1, 1, 2]) for loop in range(len(sizes))]
    lanes = [tile or size + random.choice([0, 0, 0, 1]) for tile, size in zip(tiles, sizes)]
    loops = [f"%loop{loop}" for loop, tile in enumerate(tiles) if tile]
    lines = [
        '%op = transform.structured.match ops{["linalg.generic"]} in %root : (ANY) -> ANY',
        '%f = transform.structured.match ops{["func.func"]} in %root : (ANY) -> ANY',
        f"{', '.join(['%tile', *loops])} = transform.structured.tile_using_for %op tile_sizes {tiles}"
        f" : (ANY) -> ({', '.join(['ANY'] * (1 + len(loops)))})",
        f"transform.structured.vectorize %tile vector_sizes {lanes} : ANY",
    ]
    if kind == "tensor":
        lines += [f"transform.loop.hoist_loop_invariant_subsets {loop} : ANY" for loop in reversed(loops)]
    else:
        lines += ["%g = transform.structured.hoist_redundant_vector_transfers %f : (ANY) -> ANY"]
    for _ in range(random.randint(1, 3)):
        chosen = "\n".join(f"transform.apply_patterns.{name}" for name in random.sample(LOWERINGS, 3))
        lines.append(
            f"transform.apply_patterns to %{'f' if kind == 'tensor' else 'g'} {{\n{chosen}\n}} : ANY"
        )
    return (payload + script(lines)).replace("ANY", ANY), arguments
