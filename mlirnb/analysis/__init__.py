"""Questions about IR that change nothing. Where the answer is no, it comes with a reason that a pattern can give."""
