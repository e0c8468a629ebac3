"""Processors and systems that a test can pretend to run on."""

LINUX, WINDOWS, MACOS = "x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc-elf", "arm64-apple-darwin23"
UP_TO_AVX2 = "64bit sse sse2 sse3 ssse3 sse4.1 sse4.2 crc32 avx avx2 fma f16c".split()
AVX512 = ["avx512f", "avx512bw"]
MACHINES = {
    "avx512": (LINUX, "skylake-avx512", dict.fromkeys(UP_TO_AVX2 + AVX512, True) | {"fma4": False}),
    "vnni": (LINUX, "znver4", dict.fromkeys([*UP_TO_AVX2, *AVX512, "avx512vl", "avx512vnni"], True)),
    "avx2": (LINUX, "haswell", dict.fromkeys(UP_TO_AVX2, True) | dict.fromkeys(AVX512, False)),
    "apple": (MACOS, "apple-m1", {}),
    "unknown arm": ("aarch64-unknown-linux-gnu", "generic", {"neon": True, "crc": True}),
}
"""What LLVM reports of each."""
