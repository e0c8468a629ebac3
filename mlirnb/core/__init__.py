"""Modules and traces, without the methods that need a debugger, a timer or a display.

Those rooms work on the classes here. `Module` and `Trace` extend them, and add a method for each such tool.
"""
