"""Reads from the source of aclnn APIs which dtypes they accept, and what they launch."""
