"""Operators: their catalogue, and the validation of their kernels."""
