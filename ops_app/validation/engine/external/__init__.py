"""Runs users' functions, golden scripts and device commands in child processes."""
