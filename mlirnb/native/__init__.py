"""Native code: each loop nest becomes Python source, which Numba compiles."""
