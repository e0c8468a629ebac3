"""Answers to what pass authors ask: which rewrite broke it, why one did not fire, and where an op came from."""
