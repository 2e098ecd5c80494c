"""The part of the standard library that declarative code uses."""
