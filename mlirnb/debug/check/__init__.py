"""`check`: does each state refine the first? checking.py is the place to start reading."""
