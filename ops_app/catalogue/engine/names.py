"""Finds operators by a name in any spelling, or with a typo."""

import re

from rapidfuzz import fuzz, process

from dashboard.names import normalise, operator_key_of_api

MIN_SIMILARITY = 75  # out of 100: about one typo in four letters
PREFIX_WEIGHT = 0.95  # matching the start of a name counts a little less than matching all of it


def key_inside(name: str) -> str:
    """The key of the operator that an API or a profiler's kernel is named after.

    aclnnInplaceAdd, torch_npu.npu_add and aclnnAdds_AddAiCore_Add all stand for Add.
    """
    if kernel := re.fullmatch(r"aclnn\w+_([A-Z][^_]*)", name):
        return normalise(kernel[1])
    return re.sub("^aclnn(inplace)?", "", operator_key_of_api(name.replace("::", ".")))


def rank_names(query: str, keys: dict[str, str]) -> list[str]:
    """The names that contain the query, or else similar names, closest first."""
    containing = _containing(wanted := normalise(query), keys)
    if not containing:
        wanted = key_inside(query) or wanted
        containing = _containing(wanted, keys)
    # HingeLoss contains "gelo" only by chance, and must not hide Gelu.
    if not wanted or any(_starts_a_word(name, wanted) for name in containing):
        return containing
    return list(dict.fromkeys([*_similar(wanted, keys), *containing]))


def _containing(wanted: str, keys: dict[str, str]) -> list[str]:
    containing = [name for name, key in keys.items() if wanted and wanted in key]
    return sorted(containing, key=lambda name: (not keys[name].startswith(wanted), len(keys[name])))


def _starts_a_word(name: str, wanted: str) -> bool:
    starts = (i for i, letter in enumerate(name) if i == 0 or not letter.islower())
    return any(normalise(name[i:]).startswith(wanted) for i in starts)


def _similar(wanted: str, keys: dict[str, str]) -> list[str]:
    """The most similar first. A name may come twice."""
    names, whole = list(keys), list(keys.values())
    prefixes = [key[: len(wanted)] for key in whole]
    scored = [
        (-weight * similarity, number)
        for weight, choices in ((1, whole), (PREFIX_WEIGHT, prefixes))
        for _, similarity, number in process.extract(
            wanted, choices, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY / weight, limit=None
        )
    ]
    return [names[number] for _, number in sorted(scored)]
