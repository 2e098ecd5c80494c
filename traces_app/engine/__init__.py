"""Reads a profiler's output into a `Trace`. Start at `reader`; the result is in `digest`."""
