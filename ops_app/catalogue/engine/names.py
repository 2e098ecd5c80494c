"""Finds operators by a name in any spelling, or by a slip of it."""

import re

from rapidfuzz import fuzz, process

from dashboard.names import normalise, operator_key_of_api

MIN_LIKENESS = 75  # out of 100: about one slip in four letters
PREFIX_WEIGHT = 0.95  # a name that is only begun counts a little less than a whole one


def key_inside(name: str) -> str:
    """Of the operator that an API or a profiler's kernel is named after.

    aclnnInplaceAdd, torch_npu.npu_add and aclnnAdds_AddAiCore_Add all stand for Add.
    """
    if kernel := re.fullmatch(r"aclnn\w+_([A-Z][^_]*)", name):
        return normalise(kernel[1])
    return re.sub("^aclnn(inplace)?", "", operator_key_of_api(name.replace("::", ".")))


def rank_names(query: str, keys: dict[str, str]) -> list[str]:
    """The names that hold the query, the closest first; failing any, those like it."""
    holders = _holders(wanted := normalise(query), keys)
    if not holders:
        wanted = key_inside(query) or wanted
        holders = _holders(wanted, keys)
    # HingeLoss holds "gelo" only by chance, and must not hide Gelu.
    if not wanted or any(_has_at_a_word(name, wanted) for name in holders):
        return holders
    return list(dict.fromkeys([*_alike(wanted, keys), *holders]))


def _holders(wanted: str, keys: dict[str, str]) -> list[str]:
    holders = [name for name, key in keys.items() if wanted and wanted in key]
    return sorted(holders, key=lambda name: (not keys[name].startswith(wanted), len(keys[name])))


def _has_at_a_word(name: str, wanted: str) -> bool:
    starts = (i for i, letter in enumerate(name) if i == 0 or not letter.islower())
    return any(normalise(name[i:]).startswith(wanted) for i in starts)


def _alike(wanted: str, keys: dict[str, str]) -> list[str]:
    """The likest first. A name may come twice."""
    names, whole = list(keys), list(keys.values())
    begun = [key[: len(wanted)] for key in whole]
    scored = [
        (-weight * likeness, number)
        for weight, choices in ((1, whole), (PREFIX_WEIGHT, begun))
        for _, likeness, number in process.extract(
            wanted, choices, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS / weight, limit=None
        )
    ]
    return [names[number] for _, number in sorted(scored)]
