"""Building programs: sources with host and device code, and `<<<>>>` launches."""
