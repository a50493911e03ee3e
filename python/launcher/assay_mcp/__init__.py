"""Starts Assay, which is a Node program, from a Python environment."""
