"""Runs C++ on all values of a few inputs at once, and tolerates what it does not know.

The rest of `cpp_eval` computes one exact result or refuses. This package follows every branch,
and gives each value as a decision diagram over the inputs. docs/aclnn.md explains the method.

Three words recur. A value is *tracked* if it depends on those inputs, such as a dtype. It is *free*
if the caller may choose it whatever they are, such as a shape. It is *unknown* if it could not be
evaluated.
"""
