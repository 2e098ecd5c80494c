"""Finds operators by a name in any spelling, or by a slip of it."""

from rapidfuzz import fuzz, process

from dashboard.names import operator_key_of_api, squash

MIN_LIKENESS = 75  # out of 100: about one slip in four letters


def rank_names(query: str, keys: dict[str, str]) -> list[str]:
    """The names that hold the query, the closest first; failing any, those like it.

    An API such as aclnnRmsNorm or torch_npu.npu_rms_norm stands for the name inside it.
    """
    holders = _holders(wanted := squash(query), keys)
    if not holders:
        wanted = operator_key_of_api(query.replace("::", ".")).removeprefix("aclnn") or wanted
        holders = _holders(wanted, keys)
    # HingeLoss holds "gelo" only by chance, and must not hide Gelu.
    if not wanted or any(_has_at_a_word(name, wanted) for name in holders):
        return holders
    alike = process.extract(wanted, keys, scorer=_likeness, score_cutoff=MIN_LIKENESS, limit=None)
    return list(dict.fromkeys([*(name for _, _, name in alike), *holders]))


def _holders(wanted: str, keys: dict[str, str]) -> list[str]:
    holders = [name for name, key in keys.items() if wanted and wanted in key]
    return sorted(holders, key=lambda name: (not keys[name].startswith(wanted), len(keys[name])))


def _has_at_a_word(name: str, wanted: str) -> bool:
    starts = (i for i, letter in enumerate(name) if i == 0 or not letter.islower())
    return any(squash(name[i:]).startswith(wanted) for i in starts)


def _likeness(wanted: str, key: str, **_: object) -> float:
    """Of the whole name, or, counting a little less, of the part that has been typed so far."""
    return max(fuzz.ratio(wanted, key), 0.95 * fuzz.ratio(wanted, key[: len(wanted)]))
