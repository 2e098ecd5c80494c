"""Matches rules against a trace. Start at `findings.advise`; the result is in `report`."""
