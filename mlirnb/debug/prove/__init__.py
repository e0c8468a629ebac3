"""`prove`: does each step refine the state before it, on every input? proving.py is the place to start reading."""
