"""Questions about IR that change nothing: effects, aliasing, speculation and cost."""
