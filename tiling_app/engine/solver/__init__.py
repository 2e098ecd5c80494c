"""Finds the tiling of lowest cost for any model, with proof. See docs/cost-models.md."""

from tiling_app.engine.solver.solving import (
    DEFAULT_TIME_LIMIT,
    MAX_ALTERNATIVES,
    MAX_TIME_LIMIT,
    solve,
)

__all__ = ["DEFAULT_TIME_LIMIT", "MAX_ALTERNATIVES", "MAX_TIME_LIMIT", "solve"]
