"""Validation: whether an operator matches its reference, where it differs, and since when."""
