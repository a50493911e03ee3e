"""What `inspect` sees: the values at a line, or the calls under a test."""
