"""Reads and stores what a program ran. Every area can start from a trace."""
