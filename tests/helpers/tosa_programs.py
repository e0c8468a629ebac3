"""Writes TOSA programs from NumPy arrays."""

from dataclasses import dataclass

import numpy as np

import mlirnb

from helpers.common import element, type_of


@dataclass
class Value:
    name: str
    type: str
    example: np.ndarray | None = None


class Program:
    def __init__(self, dynamic=False):
        self.dynamic, self.arguments, self.lines = dynamic, [], []

    @property
    def inputs(self):
        return [argument.example for argument in self.arguments]

    def value(self, thing):
        """An array becomes an argument, a list a shape, and a NumPy number a constant of one element."""
        if isinstance(thing, np.ndarray):
            self.arguments.append(
                Value(f"%a{len(self.arguments)}", type_of(thing, dynamic=self.dynamic), thing)
            )
            return self.arguments[-1]
        if isinstance(thing, list):
            values = f"dense<{[int(n) for n in thing] or ''}> : tensor<{len(thing)}xindex>"
            return self._add(f"tosa.const_shape {{values = {values}}} : ()", f"!tosa.shape<{len(thing)}>")
        if isinstance(thing, np.generic):
            number = repr(float(thing)) if element(thing.dtype)[0] in "fb" else int(thing)
            type_ = type_of(thing[None])
            return self._add(f'"tosa.const"() <{{values = dense<{number}> : {type_}}}> : ()', type_)
        return thing

    def _add(self, text, type_, example=None):
        self.lines.append(f"%{len(self.lines)} = {text} -> {type_}")
        return Value(f"%{len(self.lines) - 1}", type_, example)

    def op(self, name, operands, like, attributes=""):
        """`like` is an array of the result's shape and type."""
        values = [self.value(operand) for operand in operands]
        names, types = (", ".join(getattr(value, key) for value in values) for key in ("name", "type"))
        like = np.asarray(like)
        return self._add(
            f"tosa.{name} {names} {{{attributes}}} : ({types})", type_of(like, dynamic=self.dynamic), like
        )

    def module(self, *results):
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        names, types = (", ".join(getattr(value, key) for value in results) for key in ("name", "type"))
        return mlirnb.parse(
            "\n".join(
                [
                    f"func.func @main({arguments}) -> ({types}) {{",
                    *self.lines,
                    f"return {names} : {types}\n}}",
                ]
            )
        )


def one_op(name, operands, like, attributes="", dynamic=False):
    """A module, and its inputs."""
    program = Program(dynamic)
    return program.module(program.op(name, operands, like, attributes)), program.inputs
