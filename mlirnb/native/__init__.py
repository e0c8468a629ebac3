"""Native code: each loop nest becomes Python source, which Numba compiles."""

from mlirnb.support.interrupts import holding_interrupts

# A Numba that was interrupted while it loaded cannot be loaded again, so nothing would compile until a restart.
with holding_interrupts():
    import numba  # noqa: F401
