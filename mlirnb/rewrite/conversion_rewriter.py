"""Rewriting one op to new types while its neighbours keep the old ones. Casts between them keep every state valid."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.ir.labels import label_of, set_label
from mlirnb.ir.tracker import Tracker
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.rewriter import Rewriter
from mlirnb.rewrite.type_converter import TypeConverter, is_cast, uncast


class ConversionRewriter(Rewriter):
    def __init__(self, root: Operation, tracker: Tracker, types: TypeConverter) -> None:
        super().__init__(root, tracker)
        self.types = types
        self._remapped: dict[tuple[SSAValue, Operation], SSAValue] = {}
        self._unreported: list[Operation] = []
        self._maybe_unused = [value.owner for value in root.operands if is_cast(value.owner)]

    def remapped(self, value: SSAValue, user: Operation) -> SSAValue:
        """`value` with its new type, for `user`."""
        type_ = self.types.convert(value.type)
        if type_ == value.type:
            return value
        if (source := uncast(value, type_)) is not None:
            assert isinstance(value.owner, Operation)
            self._maybe_unused.append(value.owner)
            return source
        if (value, user) not in self._remapped:
            # This is no edit yet, since the pattern may still decline.
            cast = self.types.cast(value, type_)
            assert user.parent is not None
            user.parent.insert_op_before(cast, user)
            self._unreported.append(cast)
            self._remapped[value, user] = cast.results[0]
        return self._remapped[value, user]

    def replace_all_uses_with(
        self, from_value: SSAValue, to_value: SSAValue | None, safe_erase: bool = True
    ) -> None:
        """A value of the new type takes over the name. Those who used the old one get a cast back."""
        if to_value is not None and self._is_converted(from_value, to_value):
            to_value = self._cast_back(to_value, from_value).results[0]
        super().replace_all_uses_with(from_value, to_value, safe_erase)

    def convert_operands(self, op: Operation) -> None:
        op.operands = [self.remapped(value, op) for value in op.operands]
        self.notify_op_modified(op)

    def convert_values(self, values: Sequence[SSAValue]) -> None:
        """Gives results or block arguments their new types, where they stand."""
        for old in values:
            if (type_ := self.types.convert(old.type)) != old.type:
                new = self.replace_value_with_new_type(old, type_)
                uses = list(new.uses)
                cast = self._cast_back(new, old)
                for use in uses:
                    use.operation.operands[use.index] = cast.results[0]

    @contextmanager
    def tidying_casts(self) -> Iterator[None]:
        """Afterwards, only the casts that something uses are left."""
        try:
            yield
        finally:
            for cast in self._unreported:
                if self.edits:
                    self.handle_operation_insertion(cast)
                else:
                    cast.detach()
                    cast.erase(safe_erase=False)
        if self.edits:
            for cast in (*self._unreported, *self._maybe_unused):
                if cast.parent is not None and cast.results[0].first_use is None:
                    self.erase(cast)

    def _is_converted(self, old: SSAValue, new: SSAValue) -> bool:
        """Whether `new` has the new type in place of the old one. A third would leave a cast that cannot run."""
        wanted = self.types.convert(old.type)
        if wanted == old.type or new.type == old.type:
            return False
        if new.type != wanted:
            raise TypeError(
                f"a value of type {old.type} must be replaced with one of {wanted}, not of {new.type}"
            )
        return True

    def _cast_back(self, new: SSAValue, old: SSAValue) -> Operation:
        label = label_of(old)
        if label and not label_of(new):
            set_label(new, label)
        owner = new.owner
        point = InsertPoint.at_start(owner) if isinstance(owner, Block) else InsertPoint.after(owner)
        cast = self.insert(self.types.cast(new, old.type), point)
        self._maybe_unused.append(cast)
        return cast


class OpAdaptor:
    """An op's operands with their new types, under the names that the op has for them: `adaptor.lhs`."""

    def __init__(self, op: Operation, rewriter: ConversionRewriter) -> None:
        self._op, self._rewriter = op, rewriter

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._op, name)
        if isinstance(found, SSAValue):
            return self._converted(found, name)
        if isinstance(found, Sequence) and all(isinstance(value, SSAValue) for value in found):
            return [self._converted(value, name) for value in found]
        return found

    def _converted(self, value: SSAValue, name: str) -> SSAValue:
        if value not in self._op.operands:
            raise AttributeError(f"an adaptor holds operands, and {name} is no operand of {self._op.name}")
        return self._rewriter.remapped(value, self._op)


def converting(pattern: Pattern, types: TypeConverter) -> Pattern:
    """The pattern as part of a conversion: it may take an adaptor, and replace a value with one of the new type."""

    def rewrite(op: Operation, rewriter: ConversionRewriter) -> None:
        with rewriter.tidying_casts():
            if pattern.takes_adaptor:
                pattern.rewrite(op, OpAdaptor(op, rewriter), rewriter)
            else:
                pattern.rewrite(op, rewriter)

    new_rewriter = partial(ConversionRewriter, types=types)
    return replace(pattern, rewrite=rewrite, takes_adaptor=False, new_rewriter=new_rewriter)
