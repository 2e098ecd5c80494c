"""Applies a doc's remarks, in their order, to give each parameter's dtypes on each chip."""

import re
from collections.abc import Collection, Mapping, Sequence

from dashboard.dtypes import DTYPES
from ops_app.catalogue.engine.api_docs.layout import Remark
from ops_app.catalogue.engine.api_docs.sentences import (
    Claim,
    bare_list,
    claims,
    exclusive_dtypes,
    names_a_product,
)
from ops_app.catalogue.engine.api_docs.values import DocParameter, Dtypes

_SAME_AS = re.compile(r"(?:数据类型)?(?:[与和同]\s*(\w+)\s*(?:保持)?(?:一致|相同)?)。?", re.ASCII)
_INDEX_DTYPES = {"DT_INT32", "DT_INT64"}

Table = dict[str, Dtypes | None]  # by parameter


def parameters_of(
    has_dtype: Mapping[str, bool], remarks: Sequence[Remark], chips: Collection[str], line: int
) -> tuple[DocParameter, ...]:
    """`has_dtype` has every parameter, in order: true for a tensor or a scalar."""
    general: Table = dict.fromkeys(name for name, has in has_dtype.items() if has)
    for remark in remarks:
        if not remark.chips:
            _apply(general, remark, has_dtype)
    by_chip = {chip: dict(general) for chip in chips}
    for remark in remarks:
        for chip in set(remark.chips) & set(chips):
            _apply(by_chip[chip], remark, has_dtype)
        if remark.chips and (exclusive := exclusive_dtypes(remark.text)):
            for table in (by_chip[chip] for chip in chips if chip not in remark.chips):
                for name in [remark.parameter] if remark.parameter in table else table:
                    table[name] = _changed(table[name], Claim("not", (), exclusive), remark)
    for remark in remarks:
        same = _SAME_AS.fullmatch(remark.text) if remark.is_dtype_cell else None
        if same and remark.parameter in general:
            for table in (general, *by_chip.values()):
                model = table.get(same[1])
                copy = model and Dtypes(model.listed, (remark.line, *model.lines), model.doubtful)
                table[remark.parameter] = table[remark.parameter] or copy
    lines = {remark.parameter: remark.line for remark in reversed(remarks)}
    return tuple(
        DocParameter(
            name,
            lines.get(name, line),
            general.get(name),
            {chip: t[name] for chip, t in by_chip.items() if t.get(name) != general.get(name)},
        )
        for name in has_dtype
    )


def _apply(table: Table, remark: Remark, parameters: Collection[str]) -> None:
    if remark.parameter and remark.parameter not in table:
        return
    if (
        remark.parameter
        and (remark.is_dtype_cell or remark.chips)
        and (listed := bare_list(remark.text))
    ):
        before = table[remark.parameter]
        doubtful = before.doubtful if before else ()
        table[remark.parameter] = Dtypes(listed, (remark.line,), doubtful)
        return
    is_unsure = remark.is_conditional or names_a_product(remark.text)
    for claim in claims(remark.text, parameters, is_unsure):
        unchanged = dict(table)
        named = claim.parameters or ((remark.parameter,) if remark.parameter else ())
        for name in [each for each in named if each in table] if named else list(table):
            own = claim if named else _claim_for_parameter(claim, table[name], unchanged)
            if own:
                table[name] = _changed(table[name], own, remark)


def _claim_for_parameter(claim: Claim, dtypes: Dtypes | None, table: Table) -> Claim | None:
    """A sentence that names no parameter is about the data, and not about indices or masks."""
    if dtypes is None:
        return None
    listed, said = set(dtypes.listed), set(claim.dtypes)
    if claim.verb in ("not", "perhaps_not"):
        is_auxiliary = listed <= _INDEX_DTYPES or listed <= said
        return claim._replace(verb="perhaps_not") if is_auxiliary else claim
    if claim.verb == "only" and said <= listed:
        return claim
    if listed <= said and claim.verb == "only" and len(listed) < len(said):
        return None
    widest = max(len(each.listed) for each in table.values() if each)
    return claim._replace(verb="perhaps_only") if listed & said or len(listed) == widest else None


def _changed(dtypes: Dtypes | None, claim: Claim, remark: Remark) -> Dtypes | None:
    if dtypes is None:
        return Dtypes(claim.dtypes, (remark.line,)) if claim.verb == "only" else None
    listed, doubtful, said = set(dtypes.listed), set(dtypes.doubtful), set(claim.dtypes)
    match claim.verb:
        case "only" if remark.chips:
            listed, doubtful = said, doubtful & listed & said
        case "only" | "perhaps_only":  # a second list for all products does not overrule the first
            doubtful |= listed ^ said
        case "not":
            listed, doubtful = listed - said, doubtful - said
        case "also":
            listed |= said
        case "perhaps_not":
            doubtful |= listed & said
    if listed == set(dtypes.listed) and doubtful == set(dtypes.doubtful):
        return dtypes
    lines = tuple(dict.fromkeys((*dtypes.lines, remark.line)))
    return Dtypes(_in_order(listed), lines, _in_order(doubtful))


def _in_order(dtypes: Collection[str]) -> tuple[str, ...]:
    return tuple(each for each in DTYPES if each in dtypes)
