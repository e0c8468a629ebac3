"""The values of a run, what a step did to them, and how far those of a variant are from them."""
