"""The llvm dialect: LLVM's instructions, intrinsics and types. An op that has no row here is kept in generic form."""

from mlirnb.dialects.llvm import (  # noqa: F401
    aggregates,
    arithmetic,
    branches,
    calls,
    constants,
    exceptions,
    functions,
    intrinsics,
    memory,
    vector_intrinsics,
)
from mlirnb.dialects.llvm.attributes import ATTRIBUTES
from mlirnb.dialects.llvm.types import TYPES
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect

register_dialect(declared_dialect("llvm", (*TYPES, *ATTRIBUTES)))
leave_open("llvm")
