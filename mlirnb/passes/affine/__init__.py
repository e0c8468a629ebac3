"""Passes into, out of and on affine loops."""
