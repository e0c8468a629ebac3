"""What this machine offers: its processor, its cores and its memory."""
