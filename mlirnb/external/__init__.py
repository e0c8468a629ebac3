"""Pipelines that run in the user's own MLIR tool: live, or from the dumps that it wrote."""
