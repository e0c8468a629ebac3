"""The llvm dialect. Numbers and vectors are as for arith, an aggregate is a tuple, and a pointer a `Pointer`."""
