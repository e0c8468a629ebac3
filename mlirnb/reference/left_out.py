"""The ops of StableHLO and llvm that read and print, but have no meaning here."""

STABLEHLO = {
    "complex fft": "mlirnb does not compute with complex numbers",
    "uniform_quantize uniform_dequantize": "mlirnb does not compute with quantized types",
    "tuple get_tuple_element": "mlirnb has no tuples; pass their elements one by one",
    "after_all create_token": "it makes a token, which orders exchanges with other devices, and mlirnb runs on one",
    "infeed outfeed send recv": "it exchanges data with a host or another device, and mlirnb runs on one device",
    "async_start async_done": "it overlaps an exchange between devices with other work, and mlirnb runs on one",
    "set_dimension_size": "mlirnb has no bounded sizes; take a slice with real_dynamic_slice instead",
    "unary_einsum": "it is on its way out of StableHLO; write it as a reduce or a transpose",
    "all_gather all_reduce all_to_all collective_broadcast collective_permute cross-replica-sum reduce_scatter": (
        "it is a collective of several devices, and mlirnb runs on one"
    ),
}
LLVM = {
    "inline_asm": "mlirnb does not run assembly",
    "call_intrinsic": "mlirnb knows an intrinsic only as an op of its own, such as llvm.intr.fabs",
    "invoke landingpad resume intr.eh.typeid.for": "mlirnb has no exceptions",
    "va_arg intr.vastart intr.vaend intr.vacopy": "only printf takes a varying number of arguments here",
}
REASONS = {"stablehlo": STABLEHLO, "llvm": LLVM}


def why_not_run(name: str) -> str | None:
    dialect, _, own = name.partition(".")
    return next((why for names, why in REASONS.get(dialect, {}).items() if own in names.split()), None)
