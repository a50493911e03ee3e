"""Imports libraries before a run is asked for, where that cannot change its result."""
