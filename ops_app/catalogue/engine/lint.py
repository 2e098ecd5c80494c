"""Finds mistakes in operator definitions that the compiler would accept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import DamerauLevenshtein, Indel

from dashboard.chips import FAMILIES, chip_label, find_family
from dashboard.files import lint
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.catalogue import EXPERIMENTAL
from ops_app.catalogue.engine.matrix import Cell, Column, Matrix
from ops_app.catalogue.engine.values import DefinitionFile, Operator

Build = tuple[str, str, bool]  # an operator, a chip, and whether it is experimental

# The vendor's build scripts also take these, for which the table of chips has no family.
OTHER_CHIPS = ("ascend031", "ascend035", "ascend610lite", "ascend630", "ascend910_95")
CHIP_NAMES = (*(family.soc for family in FAMILIES), *OTHER_CHIPS)
ERRORS = ("unequal-lengths", "unregistered-class", "duplicate-name", "misspelt-chip")
UNBUILT_FOLDERS = frozenset({"examples", "template", "tests"})
MAX_TYPOS = 2
NUMBERS_SHOWN = 6


class Finding(lint.Finding, frozen=True):
    operator: str = ""


class FileFinding(NamedTuple):
    finding: Finding
    tree: str


def lint_tree(files: Iterable[DefinitionFile]) -> list[Finding]:
    """Lints the files of one folder or archive. The findings are in order of file and line."""
    findings = []
    first_files: dict[Build, str] = {}
    for file in files:
        findings += _lint_file(file)
        for operator in file.operators:
            findings += _duplicate_definitions(operator, first_files)
    return sorted(findings, key=lambda finding: (finding.file, finding.line or 0))


def _lint_file(file: DefinitionFile) -> list[Finding]:
    if problem := file.problem:
        cause = problem.cause if problem.file in ("", file.file) else problem
        line = problem.line if problem.file in ("", file.file) else None
        message = say("Not evaluated: {cause}", cause=cause)
        return [Finding(file.file, line, "not-evaluated", "error", message)]
    findings = [
        Finding(file.file, flaw.line, flaw.code, _severity(flaw.code), flaw.message, flaw.operator)
        for flaw in file.flaws
    ]
    for operator in file.operators:
        findings += _chip_names(operator)
        findings += _columns(operator)
    return findings


def _severity(code: str) -> lint.Severity:
    return "error" if code in ERRORS else "warning"


def _duplicate_definitions(operator: Operator, first_files: dict[Build, str]) -> Iterator[Finding]:
    """An experimental definition is built instead of the stable one, so they do not clash."""
    folders = operator.file.split("/")[:-1]
    if not UNBUILT_FOLDERS.isdisjoint(folders):
        return
    rivals = {
        first_files.setdefault((operator.name, chip, EXPERIMENTAL in folders), operator.file)
        for chip in operator.socs
    }
    for rival in sorted(rivals - {operator.file}):
        message = say(
            "{file} also defines {name}, for the same chip.", file=rival, name=operator.name
        )
        yield _finding(operator, operator.line, "duplicate-operator", message)


def _finding(operator: Operator, line: int | None, code: str, message: Phrase) -> Finding:
    return Finding(operator.file, line, code, _severity(code), message, operator.name)


def _chip_names(operator: Operator) -> Iterator[Finding]:
    """A build needs the exact name, and silently skips an operator whose chip is misspelt."""
    for name, support in operator.socs.items():
        if name in CHIP_NAMES:
            continue
        if meant := _chip_meant(name):
            message = say(
                'No build has the chip "{name}"; is "{meant}" meant?', name=name, meant=meant
            )
            yield _finding(operator, support.line, "misspelt-chip", message)
        else:
            message = say('"{name}" is not a chip that OpAtlas knows.', name=name)
            yield _finding(operator, support.line, "unknown-chip", message)


def _chip_meant(name: str) -> str | None:
    """The chip that `name` is a typo of. A well-formed name such as ascend960 may be a new chip."""
    if family := find_family(name):
        return family.soc
    closest = min(CHIP_NAMES, key=lambda known: Indel.distance(name.lower(), known))
    may_be_new = re.fullmatch(r"ascend\d{3}(_\d\d)?|kirin\d{4}", name)
    is_near = DamerauLevenshtein.distance(name.lower(), closest) <= MAX_TYPOS
    return closest if is_near and not may_be_new else None


def _columns(operator: Operator) -> Iterator[Finding]:
    """Chips that share a matrix share its findings."""
    sharing: dict[object, list[str]] = defaultdict(list)
    for chip, support in operator.socs.items():
        sharing[support.inputs, support.outputs].append(chip)
    for chips in sharing.values():
        matrix = Matrix(operator.socs[chips[0]])
        columns, named = matrix.columns, ", ".join(map(chip_label, chips))
        if repeats := _repeats(columns):
            message = say("On {chips}, columns repeat: {pairs}.", chips=named, pairs=repeats)
            yield _finding(operator, matrix.parameters[0].line, "duplicate-column", message)
        if not _may_select_dtype(operator) and (rivals := _ambiguous_columns(columns)):
            message = say(
                "On {chips}, the same inputs give different output dtypes, and no attribute "
                "chooses between them: columns {pairs}.",
                chips=named,
                pairs=rivals,
            )
            yield _finding(operator, matrix.support.outputs[0].line, "ambiguous-output", message)


def _repeats(columns: Iterable[Column]) -> str:
    first: dict[tuple[Cell, ...], int] = {}
    pairs = ((first.setdefault(column.cells, column.number), column.number) for column in columns)
    return _listed([f"{later} = {earlier}" for earlier, later in pairs if earlier != later])


def _ambiguous_columns(columns: Iterable[Column]) -> str:
    outputs: dict[tuple[Cell, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
    for column in columns:
        outputs[column.inputs].setdefault(tuple(c.dtype for c in column.outputs), column.number)
    return _listed(
        ["/".join(map(str, each.values())) for each in outputs.values() if len(each) > 1]
    )


def _listed(items: list[str]) -> str:
    more = len(items) - NUMBERS_SHOWN
    return ", ".join(items[:NUMBERS_SHOWN]) + (f" (+{more})" if more > 0 else "")


def _may_select_dtype(operator: Operator) -> bool:
    """Whether an attribute could select the output's dtype. Any but a float could."""
    return any(attribute.type not in ("float", "list_float") for attribute in operator.attrs)
