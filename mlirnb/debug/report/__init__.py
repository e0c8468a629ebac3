"""`Verdict.report`: from a fault to a small program, two commands and their outputs."""
