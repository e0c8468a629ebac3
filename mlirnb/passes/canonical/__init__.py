"""The patterns of `canonicalize`."""
