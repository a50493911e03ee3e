"""What the reporters for pytest and unittest share."""
