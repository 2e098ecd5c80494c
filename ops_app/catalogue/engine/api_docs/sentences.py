"""Reads the Chinese sentences in which the docs list dtypes and make exceptions."""

import html
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from dashboard.dtypes import find_dtype
from ops_app.catalogue.engine.products import read_products

Verb = Literal["only", "not", "also", "perhaps_only", "perhaps_not"]

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<!--.*?-->|(?<=\])\([^()]*\)|[`*\\\[\]]")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NOTE = re.compile(r"[（(][^（()）]*[）)]")
_SEPARATORS = r"[、，,/\s]|和|或者?|与|以及|及"
_LIST = rf"#(?:#|{_SEPARATORS})*"  # a dtype is masked as #, and a parameter as @
_CLAUSE = re.compile(
    rf"(?:且|其中)?(?:(?:参数|入参|出参|输入|输出|张量|@|{_SEPARATORS})*)(?:中的?Tensor)?的?"
    rf"(?:(?:数据)?类型|dtype)?[均都]?(?:当前|目前|暂时?)?"
    rf"(?P<verb>不支持|[仅只]支持|额外支持|还支持|支持)(?:的?数据类型)?[为：:]?\s*{_LIST}"
    rf"(?:的?(?:数据)?类型)?(?:的?(?:输入|Tensor))?\s*"
)
_CONDITIONAL = re.compile(r"当(?!前)|若|如果|[^暂同]时[，,：:不仅只支]|场景|模式|情况")
_EXCLUSIVE = re.compile(r"[仅只](?:支持|在)?[该此本](?:产品|型号)")
_VERBS: dict[str, Verb] = {"不支持": "not", "额外支持": "also", "还支持": "also"}
_PRODUCT = re.compile(r"Atlas|Ascend|昇腾|Kirin")
_LABEL = re.compile(r"((?:Atlas|Ascend|昇腾|Kirin)[^：:。，]{0,400})[：:](.*)", re.DOTALL)


class Claim(NamedTuple):
    verb: Verb
    parameters: tuple[str, ...]  # empty if it names none
    dtypes: tuple[str, ...]


def plain(markup: str) -> str:
    return html.unescape(_MARKUP.sub("", markup)).strip()


@lru_cache(256)  # a thousand docs name products in a few dozen ways
def chips_named(products: str) -> tuple[str, ...]:
    rows = (f"|{product}|√|" for product in products.split("、"))
    return tuple(read_products("\n".join(rows)))


def split_products(text: str) -> tuple[tuple[str, ...], str]:
    """The chips of "Atlas A2 …、Atlas A3 …：rest", if it has that form, and the rest."""
    match = _LABEL.fullmatch(text)
    chips = chips_named(match[1]) if match else ()
    return (chips, match[2].strip()) if match and chips else ((), text)


def names_a_product(text: str) -> bool:
    return bool(_PRODUCT.search(text))


def _dtype(word: str) -> str | None:
    """Not a parameter that happens to be called "half" or "max"."""
    is_plain = word.isupper() or word[-1].isdigit() or word in ("float", "double", "bool")
    dtype = find_dtype(word.removeprefix("ACL_")) if is_plain else None
    return None if dtype in ("DT_MAX", "DT_UNDEFINED") else dtype


def dtypes_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_dtype, _WORD.findall(text)))))


def bare_list(text: str) -> tuple[str, ...] | None:
    """The dtypes of a cell that holds nothing else, but for remarks in brackets and a format."""
    text = _NOTE.sub("", text)
    masked = _WORD.sub(lambda word: "#" if _dtype(word[0]) else word[0], text)
    return dtypes_in(text) if re.fullmatch(rf"{_LIST}(?:ND)?[。.]?", masked) else None


def claims(text: str, parameters: Collection[str], is_conditional: bool = False) -> Iterator[Claim]:
    """A clause about support that has no known form gives a "perhaps_" claim."""
    for sentence in re.split("[。；;]", text):
        if "支持" not in sentence or not dtypes_in(sentence):
            continue
        doubt = is_conditional
        earlier: tuple[str, ...] = ()
        for clause in _clauses(_NOTE.sub("", sentence)):
            doubt = doubt or bool(_CONDITIONAL.search(f"{clause}，"))
            named = tuple(word for word in _WORD.findall(clause) if word in parameters)
            if _is_about_support(clause):
                dtypes = dtypes_in(clause)
                masked = _WORD.sub(
                    lambda w: "@" if w[0] in parameters else "#" if _dtype(w[0]) else w[0], clause
                )
                match = _CLAUSE.fullmatch(masked.strip())
                if match and not doubt and (named or not earlier or len(parameters) == 1):
                    yield Claim(_VERBS.get(match["verb"], "only"), named, dtypes)
                else:
                    verb: Verb = "perhaps_not" if "不支持" in clause else "perhaps_only"
                    yield Claim(verb, named if match else (), dtypes)
            earlier = named or earlier


def _is_about_support(clause: str) -> bool:
    """Not "当输入为BFLOAT16时不支持该选项", which is about an option, nor a rule of promotion."""
    return bool(dtypes_in(clause.partition("支持")[2])) and "推导" not in clause


def exclusive_dtypes(text: str) -> tuple[str, ...]:
    """The dtypes of "COMPLEX32仅支持该产品", which no other product has."""
    match = _EXCLUSIVE.search(text)
    return dtypes_in(re.split("[。；]", text[: match.start()])[-1]) if match else ()


def _clauses(sentence: str) -> list[str]:
    """A comma between two dtypes is part of a list."""
    clauses: list[str] = []
    for piece in re.split("[，,]", sentence):
        if clauses and bare_list(piece.strip().removesuffix("数据类型")) and dtypes_in(clauses[-1]):
            clauses[-1] += f"、{piece}"
        else:
            clauses.append(piece)
    return clauses


def is_conditional(text: str) -> bool:
    return bool(_CONDITIONAL.search(text))
