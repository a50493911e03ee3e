"""What `mutate` needs of Python: its parser, and the probes that run with the tests."""
