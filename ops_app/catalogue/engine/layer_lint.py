"""Finds where an aclnn API's doc and its code disagree, and what could not be evaluated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dashboard.chips import chip_label
from dashboard.dtypes import dtype_labels
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.lint import FileFinding, Finding


def lint_layers(layers: Layers) -> list[FileFinding]:
    findings = []
    for name in layers.api_names:
        if (api := layers.api(name)) and (doc := api.doc):
            tree, file = api.doc_origin.tree, api.doc_origin.folder + doc.file
            findings += [
                FileFinding(Finding(file, line, code, "warning", message, name), tree)
                for code, line, message in (*_products(api, doc), *_dtypes(api, doc))
            ]
    for part in layers.parts:
        files = (layers.api_file(part, file) for file in part.repository.api_names)
        for each in (*part.repository.problems, *(p for file in files for p in file.problems)):
            message = say("Not evaluated: {cause}", cause=each.cause)
            file = part.repository.folder + each.file
            finding = Finding(file, each.line, "api-not-evaluated", "warning", message)
            findings.append(FileFinding(finding, part.tree))
    return sorted(findings, key=lambda each: (each.tree, each.finding.file, each.finding.line or 0))


def _products(api: ApiEntry, doc: ApiDoc) -> Iterator[tuple[str, int, Phrase]]:
    crossed = [chip for chip, mark in doc.products.items() if not mark.supported]
    if accepted := [c for c in crossed if any(each.accepted for each in api.support(c).values())]:
        message = say("The doc rules out {chips}, but the code does not.", chips=_named(accepted))
        yield "doc-rules-out-chip", doc.products[accepted[0]].line, message


def _dtypes(api: ApiEntry, doc: ApiDoc) -> Iterator[tuple[str, int, Phrase]]:
    """Parameters and chips that disagree in the same way share a finding."""
    chips: dict[tuple[bool, frozenset[str], str], list[str]] = defaultdict(list)
    lines: dict[str, int] = {}
    for chip in doc.products:
        for name, support in api.support(chip).items():
            if listed := doc.dtypes(api.doc_names.get(name, ""), chip):
                lines.setdefault(name, listed.lines[0])
                refused = set(listed.listed) - {
                    *listed.doubtful,
                    *support.accepted,
                    *support.unknown,
                }
                accepted = () if api.is_unchecked(name, chip) else support.accepted
                unlisted = (each for each in accepted if listed.takes(each) is False)
                chips[True, frozenset(refused), name].append(chip)
                chips[False, frozenset(unlisted), name].append(chip)
    names: dict[tuple[bool, frozenset[str], str], list[str]] = defaultdict(list)
    for (is_listed, dtypes, name), alike in chips.items():
        if dtypes:
            names[is_listed, dtypes, _named(alike)].append(name)
    for (is_listed, dtypes, on), alike in names.items():
        values = {"chips": on, "dtypes": ", ".join(dtype_labels(dtypes)), "names": ", ".join(alike)}
        if is_listed:
            message = say(
                "On {chips}, the doc lists {dtypes} for {names}, which the code refuses.", **values
            )
        else:
            message = say(
                "On {chips}, the code accepts {dtypes} for {names}, which the doc omits.", **values
            )
        yield "doc-lists-refused" if is_listed else "doc-omits-accepted", lines[alike[0]], message


def _named(chips: Iterable[str]) -> str:
    return ", ".join(map(chip_label, sorted(chips)))
