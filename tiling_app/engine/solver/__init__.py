"""Finds the tiling of lowest cost for any model, with proof. See docs/cost-models.md."""

from tiling_app.engine.solver.solving import solve

__all__ = ["solve"]
