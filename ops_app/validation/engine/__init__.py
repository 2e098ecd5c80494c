"""Cases, reference kernels and comparison. No Django here.

`formats`, `cases`, `case_files`, `edges`, `results` and `junit` import no NumPy either.
"""
