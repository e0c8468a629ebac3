"""Linking a kernel to what it calls. LLVM would end the process over a symbol that it cannot find.

The object code is asked, not the IR: LLVM adds calls of its own, such as `memset`, `floorf` and `__chkstk`.
"""

import ctypes
from collections.abc import Iterator
from struct import iter_unpack, unpack_from

from llvmlite import binding

from mlirnb.reference import libm
from mlirnb.support.errors import RunError

ELF_MAGIC = b"\x7fELF"
SYMBOL_TABLE = 2
"""The kind of an ELF section, and of a Mach-O command too."""
MACH_O_UNDEFINED = 1
MACH_O_HEADER_SIZE = 32


def _string(code: bytes, start: int) -> str:
    return code[start : code.index(b"\0", start)].decode()


def _undefined_in_elf(code: bytes) -> Iterator[str]:
    first, header_size, count = unpack_from("<40xQ10xHH", code)
    sections = [unpack_from("<4xI16xQQI", code, first + i * header_size) for i in range(count)]
    for kind, start, size, section_of_names in sections:
        if kind == SYMBOL_TABLE:
            _, names, _, _ = sections[section_of_names]
            for name, section in iter_unpack("<I2xH16x", code[start : start + size]):
                if name and not section:
                    yield _string(code, names + name)


def _undefined_in_mach_o(code: bytes) -> Iterator[str]:
    (commands,) = unpack_from("<16xI", code)
    position = MACH_O_HEADER_SIZE
    for _ in range(commands):
        kind, size = unpack_from("<II", code, position)
        if kind == SYMBOL_TABLE:
            start, count, names = unpack_from("<8xIII", code, position)
            for name, flags in iter_unpack("<IB11x", code[start : start + 16 * count]):
                if flags == MACH_O_UNDEFINED:
                    yield _string(code, names + name).removeprefix("_")
        position += size


def undefined_symbols(code: bytes) -> set[str]:
    """llvmlite writes Mach-O on macOS, and ELF elsewhere, even on Windows."""
    return set(_undefined_in_elf(code) if code.startswith(ELF_MAGIC) else _undefined_in_mach_o(code))


def _address(symbol: str) -> int | None:
    """Windows may hold several C libraries and Pythons at once, so ours are asked before LLVM searches them all."""
    ours = libm.address_in(libm.library(), symbol) or libm.address_in(ctypes.pythonapi, symbol)
    return ours or binding.address_of_symbol(symbol)


def link(code: bytes) -> None:
    """Tells LLVM where each symbol is that `code` needs."""
    for symbol in sorted(undefined_symbols(code)):
        address = _address(symbol)
        if not address:
            raise RunError(f"native code needs {symbol}, which no library in this process has")
        binding.add_symbol(symbol, address)
