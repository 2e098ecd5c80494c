"""A handler for each kind of node. Importing this package registers them all."""

from cpp_eval.language import (
    classes,
    conditionals,
    declarations,
    expressions,
    lambdas,
    literals,
    names,
    packs,
    sizes,
    statements,
    template_declarations,
)

__all__ = [
    "classes",
    "conditionals",
    "declarations",
    "expressions",
    "lambdas",
    "literals",
    "names",
    "packs",
    "sizes",
    "statements",
    "template_declarations",
]
