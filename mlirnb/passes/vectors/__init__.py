"""From the vectors of any shape that vectorizing makes, to those that a processor has."""
