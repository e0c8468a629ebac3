"""Ops that older tutorials use and MLIR 22 no longer has, with what to write instead."""

OLDER_TOSA = "This is the syntax of a TOSA older than 1.0: export the model again with a current converter."
RETIRED_OPS = {"tosa.fully_connected", "tosa.div", "tosa.int_div", "tosa.reduce_prod", "tosa.reluN"}

SUCCESSORS = {
    "func": "func.func",
    "builtin.func": "func.func",
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
    "math.abs": "math.absf",
    "bufferization.to_memref": "bufferization.to_buffer",
    "memref.buffer_cast": "bufferization.to_buffer",
    "memref.tensor_load": "bufferization.to_tensor",
    "memref.tensor_store": "bufferization.materialize_in_destination",
    "linalg.init_tensor": "tensor.empty",
    "linalg.pad_tensor": "tensor.pad",
    "scf.foreach_thread": "scf.forall",
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
    "vector.splat": "vector.broadcast",
    "vector.extractelement": "vector.extract",
    "vector.insertelement": "vector.insert",
    "vector.matrix_multiply": "vector.contract",
    "vector.flat_transpose": "vector.transpose",
    **{f"linalg.elemwise_{arity}": "linalg.elementwise" for arity in ("unary", "binary")},
    **{
        f"linalg.{name}_transpose_{side}": f"linalg.{name} with indexing_maps"
        for name in ("matmul", "batch_matmul")
        for side in "ab"
    },
}
ADVICE = {name: f"Use {successor}" for name, successor in SUCCESSORS.items()} | dict.fromkeys(
    RETIRED_OPS, OLDER_TOSA
)
