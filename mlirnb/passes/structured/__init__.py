"""The rewrites of structured ops that schedules are made of, as in `transform.structured`."""
