"""Rules: which fused APIs apply, and where in a trace."""
