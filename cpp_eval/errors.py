"""The errors of evaluation, with one message for each cause that arises in many places."""

from dashboard.phrases import Message, say


class CppError(Exception):
    """The source is wrong, or needs something that cannot be known without a compiler."""

    def __init__(self, cause: Message, *rows: int) -> None:
        super().__init__(cause)
        self.phrase = cause
        self.rows = list(rows)  # in the preprocessed text, innermost first

    def again(self, *rows: int) -> "CppError":
        """A copy of a deferred error. Raising the original again would add to its rows."""
        return CppError(self.phrase, *self.rows, *rows)


class BudgetError(CppError):
    """A limit is exceeded. Unlike other errors, this one is never deferred."""


def too_deep(*rows: int) -> BudgetError:
    return BudgetError(say("nests too deeply to be evaluated"), *rows)


def too_many_combinations() -> BudgetError:
    return BudgetError(say("has too many combinations of inputs to evaluate"))


def ambiguous(name: str, *rows: int) -> CppError:
    return CppError(say("cannot tell which {name} is meant here: rename one", name=name), *rows)


def container_changed() -> CppError:
    return CppError(say("a container changes its size while the code goes through it"))


def not_evaluated(code: object, *rows: int) -> CppError:
    return CppError(say("cannot evaluate {code}", code=code), *rows)


def not_defined(name: str) -> CppError:
    return CppError(say("{name} is not defined", name=name))


def syntax_error(code: str, *rows: int) -> CppError:
    return CppError(say("syntax error at '{code}'", code=code), *rows)


def missing(token: str, *rows: int) -> CppError:
    return CppError(say("syntax error: expected {token}", token=token), *rows)


def undefined_result(code: object) -> CppError:
    return CppError(say("the result of {code} is undefined, or depends on the compiler", code=code))


def out_of_range(index: int, count: int) -> CppError:
    return CppError(say("index {index} is outside a list of {count}", index=index, count=count))


def overflow(number: float, target: object) -> CppError:
    return CppError(say("{number} does not fit in {type}", number=number, type=target))


def unknown_type(subject: object) -> CppError:
    return CppError(say("cannot tell the type of {subject} here: write it out", subject=subject))


def wrong_template_arguments(name: object) -> CppError:
    return CppError(say("cannot evaluate {name} with these template arguments", name=name))


def addresses_compared() -> CppError:
    return CppError(say("this compares the addresses of C strings: use std::string or strcmp"))


def open_order(*rows: int) -> CppError:
    cause = say(
        "the result depends on which operand or argument runs first, "
        "and compilers differ on that: give each a statement of its own"
    )
    return CppError(cause, *rows)
