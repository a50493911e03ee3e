"""Observes what tests reach, for pytest and unittest. Assay decides what that means: see protocol/uses.ts."""
