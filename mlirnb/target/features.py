"""Which features a processor has, by LLVM's names for them."""

import re
from collections.abc import Collection

from llvmlite import binding

AARCH64 = {"neon": True, "fp-armv8": True, "sve": False}
"""What holds for a 64-bit ARM processor unless LLVM says otherwise. On Apple silicon it says nothing."""


def of_this_machine() -> dict[str, bool]:
    is_arm = binding.get_process_triple().startswith(("aarch64", "arm64"))
    return (AARCH64 if is_arm else {}) | binding.get_host_cpu_features()


def spelt(features: dict[str, bool]) -> str:
    return ",".join(f"{'+' if is_on else '-'}{feature}" for feature, is_on in sorted(features.items()))


def of_processor(name: str, switches: str, candidates: Collection[str]) -> set[str]:
    """Those of the candidates that the processor has, after switches such as `+avx2,-fma`.

    llvmlite cannot list them. But LLVM inlines a function that asks for a feature only into one that has it.
    """
    if "64bit" in candidates:
        switches += ",+64bit"  # Or LLVM would end the process over a name that it does not know.

    def function(symbol: str, features: str, body: str) -> str:
        return f'define void @{symbol}() "target-cpu"="{name}" "target-features"="{features}" {{ {body} ret void }}'

    callees = {f"needs_{number}": feature for number, feature in enumerate(candidates)}
    functions = [
        "declare void @work()",
        *(
            function(symbol, f"{switches},+{needed}", "call void @work()")
            for symbol, needed in callees.items()
        ),
        function("caller", switches, " ".join(f"call void @{symbol}()" for symbol in callees)),
    ]
    binding.initialize_native_target()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine()
    module = binding.parse_assembly("\n".join(functions))
    module.triple = machine.triple
    builder = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=1))
    builder.getModulePassManager().run(module, builder)
    still_called = re.findall(r"needs_\d+", str(module.get_function("caller")))
    return {feature for symbol, feature in callees.items() if symbol not in still_called}
