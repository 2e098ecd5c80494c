"""Runs registered golden scripts and device commands in child processes."""
