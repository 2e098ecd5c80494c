"""Reads what profilers write into a `Trace`: the little of it that rules can look at."""
