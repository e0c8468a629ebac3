"""Calling a module's function from Python, interpreted or compiled."""
