"""Cost models in the C++ of ATT, the auto-tiling tool of CANN's graph engine."""
