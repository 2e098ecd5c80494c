"""The advisor: where in a trace the rules in effect apply."""
