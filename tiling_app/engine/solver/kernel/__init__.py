"""The search itself, in Numba. It interprets a model's formulas, so it is compiled only once.

Only `state` and `loading` are imported at run time. The rest are imported to be compiled.
"""
