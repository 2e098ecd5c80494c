"""Cost models in the C++ of ATT, the auto-tiling tool of CANN's graph engine."""

from tiling_app.engine.att.reading import read_att

__all__ = ["read_att"]
