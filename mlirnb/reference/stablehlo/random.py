"""Random numbers, from the generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".

The specification leaves the bits open. Those of `rng_bit_generator` are XLA's on a CPU.
"""

from math import prod, tau
from typing import Any

import numpy as np
from xdsl.dialects import memref
from xdsl.dialects.builtin import MemRefType, ModuleOp, SymbolRefAttr, i64

from mlirnb.dialects import stablehlo
from mlirnb.ir.elements import Array
from mlirnb.ir.types import Typed, bit_width, element_of, is_float, is_integer, shape_of
from mlirnb.reference.allocation import require_room
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.memory import initial_contents
from mlirnb.reference.numbers import rounded, wrapped
from mlirnb.reference.semantics import Unsupported, expect, semantics, storage

DRAWS = "stablehlo_rng_draws"
"""The global in which lowered code counts its draws. The ops that are not yet lowered must count there too."""
WORD = 2**32 - 1


def threefry(key: int, counter: Array) -> list[Array]:
    """Threefry-2x32 with 20 rounds. Each word is the low half of a uint64."""
    keys = [key & WORD, key >> 32, (key ^ key >> 32) & WORD ^ 0x1BD11BDA]
    x, y = (counter + keys[0]) & WORD, ((counter >> 32) + keys[1]) & WORD
    for n in range(20):
        rotation = (13, 15, 26, 6, 17, 29, 16, 24)[n % 8]
        x = (x + y) & WORD
        y = (y << rotation | y >> 32 - rotation) & WORD ^ x
        if n % 4 == 3:
            added = n // 4 + 1
            x, y = (x + keys[added % 3]) & WORD, (y + keys[(added + 1) % 3] + added) & WORD
    return [x, y]


def philox(key: int, low: Array, high: Array) -> list[Array]:
    """Philox-4x32 with 10 rounds."""
    words = [low & WORD, low >> 32, high & WORD, high >> 32]
    for n in range(10):
        keys = (key + n * 0x9E3779B9) & WORD, ((key >> 32) + n * 0xBB67AE85) & WORD
        p, q = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [q >> 32 ^ words[1] ^ keys[0], q & WORD, p >> 32 ^ words[3] ^ keys[1], p & WORD]
    return words


def _joined(words: list[Array]) -> list[Array]:
    return [low | high << 32 for low, high in zip(words[::2], words[1::2])]


def _require_numbers(typed: Typed) -> None:
    if not (is_float(typed) or is_integer(typed)) or bit_width(typed) > 64:
        raise Unsupported(f"there are no random numbers of type {element_of(typed)}")


def _with_bits(bits: Array, typed: Typed) -> Array:
    if not is_float(typed):
        return wrapped(bits, typed)
    dtype = storage(typed)
    return (bits & 2 ** bit_width(typed) - 1).astype(f"u{dtype.itemsize}").view(dtype)


@semantics("stablehlo.rng_bit_generator")
def rng_bit_generator(op: stablehlo.RngBitGeneratorOp, state: Array) -> list[Array]:
    """The state is a key and a counter. The words from one value of the counter are neighbours along an axis."""
    _require_numbers(op.output)
    is_threefry, is_wide = op.setting("rng_algorithm") == "THREE_FRY", bit_width(op.output) > 32
    sizes = [2] if is_threefry else [2, 3]
    if state.dtype not in (np.uint64, np.int64) or state.shape not in [(size,) for size in sizes]:
        raise Unsupported(f"the state must be {' or '.join(map(str, sizes))} integers of 64 bits")
    require_room(shape_of(op.output), 64)
    key, low, *rest = state.astype(np.uint64).tolist()
    high = rest[0] if rest else key

    shape = list(shape_of(op.output) or [1]) if is_threefry else [prod(shape_of(op.output))]
    axis = next((d for d, size in enumerate(shape) if size % 2 == 0), shape.index(max(shape)))
    lanes = (2 if is_threefry else 4) // (1 + is_wide)
    before, calls, after = shape[:axis], -(-shape[axis] // lanes), shape[axis + 1 :]
    used = prod([*before, calls, *after])
    counter = np.arange(used, dtype=np.uint64).reshape(*before, calls, *after) + low
    words = threefry(key, counter) if is_threefry else philox(key, counter, (counter < low) + np.uint64(high))
    bits = np.stack(_joined(words) if is_wide else words, axis + 1).reshape(*before, calls * lanes, *after)
    output = bits.take(np.arange(shape[axis]), axis).reshape(shape_of(op.output))

    carry, low = divmod(low + used, 2**64)
    following = np.array([key, low, (high + carry) % 2**64][: state.size], np.uint64)
    return [following.astype(state.dtype), _with_bits(output, op.output)]


def _count_draw(frame: Frame, op: stablehlo.RngOp) -> int:
    """Gives the number of draws so far, and counts this one."""
    definition = frame.interpreter.symbols.look_up(op, SymbolRefAttr(DRAWS))
    known = frame.interpreter.globals
    if definition is None:
        module: Any = op
        while not isinstance(module, ModuleOp):
            module = module.parent_op()
        cell = known.setdefault(module, np.zeros((), np.int64))
    elif (
        isinstance(definition, memref.GlobalOp)
        and definition.type == MemRefType(i64, [])
        and not definition.constant
    ):
        cell = known.setdefault(definition, initial_contents(definition))
    else:
        raise Unsupported(f"the name @{DRAWS} is taken for something else")
    draws = int(cell.astype(np.uint64))
    cell += 1
    return draws


@semantics("stablehlo.rng", in_context=True)
def rng(frame: Frame, op: stablehlo.RngOp, a: Array, b: Array, shape: Array) -> Array:
    """Philox's key is the number of draws before this one, and its counter the number of an element."""
    _require_numbers(op.result)
    expect(shape >= 0, f"the shape {shape.tolist()} has a negative size")
    is_normal, sizes = op.setting("rng_distribution") == "NORMAL", shape.tolist()
    if is_normal:
        expect(not b < 0, f"the standard deviation is {b}")
    else:
        expect(not a >= b, f"there is no number from {a} up to {b}")
    require_room(sizes, 96)
    counter = np.arange(prod(sizes), dtype=np.uint64)
    bits = _joined(philox(_count_draw(frame, op), counter, np.zeros_like(counter)))
    if not is_float(op.result):
        return wrapped(bits[0] % (int(b) - int(a)) + int(a) % 2**64, op.result).reshape(sizes)
    u, v = ((x >> 11).reshape(sizes) * 2.0**-53 for x in bits)
    if is_normal:
        return rounded(float(a) + float(b) * (np.sqrt(-2 * np.log(1 - u)) * np.cos(tau * v)), op.result)
    x = rounded(float(a) * (1 - u) + float(b) * u, op.result)
    return np.where((a <= x) & (x < b), x, a)  # Rounding may have reached the end.
