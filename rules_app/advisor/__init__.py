"""Applies the rules to a trace, and says which fused APIs would speed it up."""
