"""Questions that take many solves or evaluations: what if, sweeps and calibration."""
