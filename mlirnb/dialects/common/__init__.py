"""What several dialects share. Nothing here declares an op."""
