"""Runs C++ on all values of a few inputs at once, and tolerates what it does not know.

The rest of `cpp_eval` computes one exact result or refuses. This package follows every branch,
and gives each value as a decision diagram over the inputs. docs/aclnn.md explains the method.
"""
