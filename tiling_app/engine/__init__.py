"""Expressions, cost model readers, the solver and calibration."""
