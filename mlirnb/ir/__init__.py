"""Reading, printing, naming and verifying IR."""
