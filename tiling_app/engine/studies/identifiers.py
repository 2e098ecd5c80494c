"""Turns any name into an identifier that is valid in C++."""

import re
from collections.abc import Iterable

from tiling_app.engine.model import Model

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue contract_assert decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned
    using virtual void volatile wchar_t while xor xor_eq
"""
_COMMON_MACROS = """
    EOF HUGE HUGE_VAL INFINITY M_E M_PI NAN NULL assert errno i386 linux stderr stdin stdout unix
"""
_HEADER_NAMES = """
    Blocks Find Run Tiling TilingKey Tilings cheapest cost detail high kRuns kTilingCount kWorstLoss
    least low middle run shape std tiling
"""


class Identifiers:
    """Hands out identifiers that are unique within one scope."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {*_KEYWORDS.split(), *_COMMON_MACROS.split(), *taken}

    def __call__(self, name: str) -> str:
        # A leading or doubled underscore is reserved for the compiler.
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        stem = stem if stem[:1].isalpha() else f"n{stem}"
        identifier, number = stem, 1
        while identifier in self.taken:
            number += 1
            identifier = f"{stem}_{number}"
        self.taken.add(identifier)
        return identifier

    def each(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self(name) for name in names}


def namespace_of(model: Model) -> str:
    return Identifiers()(model.name.lower())


def cpp_parameters(names: Iterable[str]) -> dict[str, str]:
    return Identifiers(_HEADER_NAMES.split()).each(names)


def cpp_fields(model: Model) -> dict[str, str]:
    return Identifiers(["Tiling"]).each(model.searched_names)
