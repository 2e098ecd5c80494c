"""Validation: whether a kernel matches its reference, where not, and since when."""
