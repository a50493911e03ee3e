"""The parts of Assay's pytest plugin."""
