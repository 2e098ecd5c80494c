"""Tiling: the provably best tiling for a shape, and what limits it."""
