"""Operators: the dtypes and formats that each takes on each chip."""
