"""What every other room needs, and that knows nothing of MLIR."""
