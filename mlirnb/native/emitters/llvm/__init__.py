"""The native forms of llvm ops. Those that have a twin in arith or math share its emitter, in `scalars.py`."""

from mlirnb.native.emitters.llvm import addresses, casts, memory, values, vectors  # noqa: F401
