"""The patterns of `canonicalize` that make sizes static, after tiling and peeling have made them known."""
