"""What ops mean for every input at once: an interpreter whose values are a solver's terms.

values.py and frame.py are the places to start reading. `ops/` has the encoding of each op.
"""
