"""The names under which named linalg ops are called in a library."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerAttr, MemRefType, VectorType
from xdsl.ir import Attribute

from mlirnb.ir.types import DYNAMIC, element_of, shape_of


def _mangled(type_: Attribute) -> str:
    if isinstance(type_, VectorType):
        return f"vector{'x'.join(map(str, shape_of(type_)))}{_mangled(element_of(type_))}"
    if not isinstance(type_, MemRefType):
        return str(type_)
    sizes = "".join(f"{'s' if size == DYNAMIC else size}x" for size in shape_of(type_))
    space = f"as{type_.memory_space.value.data}" if isinstance(type_.memory_space, IntegerAttr) else ""
    return f"view{sizes}{_mangled(element_of(type_))}{space}"


def library_name(op_name: str, operand_types: Sequence[Attribute]) -> str:
    """Such as `linalg_fill_f32_view4xsxf32`."""
    return "_".join([op_name.replace(".", "_"), *map(_mangled, operand_types)])


def shapes_in(name: str) -> list[list[int]]:
    """Of the memrefs that such a name tells of."""
    found = re.findall(r"_view((?:(?:\d+|s)x)*)", name) if name.startswith("linalg_") else []
    return [[DYNAMIC if size == "s" else int(size) for size in sizes.split("x")[:-1]] for sizes in found]
