"""The rewrites of scf loops that schedules are made of, as in `transform.loop`."""
