"""Emitting loop nests whose subscripts are affine expressions."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.ir.affine_expressions import Constant, simplify, substitute
from mlirnb.ir.types import index
from mlirnb.passes.building import Builder, Size

At = Mapping[int, AffineExpr]
"""Where each loop stands. The dimensions of these expressions are the emitter's induction variables and sizes."""


class NestEmitter:
    """Emits each subscript, load and broadcast once, for as long as it is in scope."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self._values: list[SSAValue] = []
        """What each dimension of an expression stands for."""
        self.paddings: dict[SSAValue, SSAValue] = {}
        """For a buffer that is read past the end of its rows, what to find there."""
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = dict(self._made)
        yield
        self._made = outer

    def expression(self, size: Size) -> AffineExpr:
        if isinstance(size, int):
            return Constant(size)
        value = self.b.term(size).value
        if value not in self._values:
            self._values.append(value)
        return AffineDimExpr(self._values.index(value))

    def index(self, *candidates: AffineExpr) -> SSAValue:
        """The value of an expression, or the least of several."""
        expressions = tuple(map(simplify, candidates))
        match expressions:
            case (Constant(value=number),):
                return self.b.constant(number).value
            case (AffineDimExpr(position=position),):
                return self._values[position]
        used = sorted({d for e in expressions for d in e.used_dims()})
        renamed = [
            AffineDimExpr(used.index(d)) if d in used else Constant(0) for d in range(len(self._values))
        ]
        map_ = AffineMapAttr(AffineMap(len(used), 0, tuple(substitute(e, renamed) for e in expressions)))
        kind = affine.MinOp if len(expressions) > 1 else affine.ApplyOp
        operands = [self._values[d] for d in used]
        return self.once(expressions, lambda: self.b.emit(kind, *operands, result=index, map=map_).value)

    def size(self, *candidates: AffineExpr) -> Size:
        """The same, but a Python integer if it is known."""
        known = [e.value for e in map(simplify, candidates) if isinstance(e, Constant)]
        return min(known) if len(known) == len(candidates) else self.b.term(self.index(*candidates))

    def place(self, map_: AffineMap, at: At) -> list[SSAValue]:
        loops = [at.get(loop, Constant(0)) for loop in range(map_.num_dims)]
        return [self.index(substitute(subscript, loops)) for subscript in map_.results]

    def loop(
        self,
        start: Size,
        stop: Size,
        name: str,
        body: Callable[..., Any],
        carried: Sequence[SSAValue] = (),
        *,
        independent: bool = False,
    ) -> Sequence[SSAValue]:
        """`body` takes the induction variable as an expression, and the carried values. One trip needs no loop."""
        if isinstance(start, int) and isinstance(stop, int) and stop - start <= 1:
            if stop <= start:
                return carried
            return body(Constant(start), *carried) or ()

        def scoped(iv: Any, *values: SSAValue) -> Any:
            with self.scope():
                return body(self.expression(iv), *values)

        return self.b.for_loop(start, stop, 1, scoped, carried, name, independent=independent)

    def nest(
        self,
        sizes: Mapping[int, Size],
        at: At,
        body: Callable[..., Any],
        carried: Sequence[SSAValue] = (),
        *,
        independent: bool = False,
    ) -> Sequence[SSAValue]:
        """A loop for each entry of `sizes`. `body` takes where all loops stand, and the carried values."""
        if not sizes:
            return body(at, *carried) or ()
        (loop, size), *inner = sizes.items()

        def deeper(iv: AffineExpr, *values: SSAValue) -> Any:
            return self.nest(dict(inner), {**at, loop: iv}, body, values, independent=independent)

        return self.loop(0, size, f"d{loop}", deeper, carried, independent=independent)
