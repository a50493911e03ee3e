"""The parts of Assay's reporter for unittest and Django."""
