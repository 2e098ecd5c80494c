"""Evaluates the declarative subset of C++. It knows nothing of operators or tiling."""
