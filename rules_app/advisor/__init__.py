"""Stored traces, and the pages and API that say which fused APIs would speed them up."""
