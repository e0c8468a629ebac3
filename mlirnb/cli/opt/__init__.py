"""`mlirnb opt`, which stands in for `mlir-opt` in a RUN line: its flags, its output and its diagnostics."""
