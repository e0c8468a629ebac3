"""Other ways in than a file of MLIR: NumPy's einsum notation, and IPython."""
