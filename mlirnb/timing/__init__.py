"""Measuring how long programs take: against each other, over sizes and options, per op, and along a trace."""
