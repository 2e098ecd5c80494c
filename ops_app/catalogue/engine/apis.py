"""What the layers know of one aclnn API: its code, its doc, or the definition that generates it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dashboard.files.problems import Problem
from dashboard.names import normalise
from dashboard.phrases import Phrase
from ops_app.catalogue.engine.aclnn.answers import Support, supported_dtypes
from ops_app.catalogue.engine.aclnn.values import TENSOR_DTYPES, Api, Place, dtypes_in
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.matrix import slots_of
from ops_app.catalogue.engine.support import Basis, Evidence, Verdict

_FIRST_NAMES = ("self", "input", "x")
_SUFFIX = re.compile(r"(?<=.)(Optional|Out|Ref)+$")


class Origin(NamedTuple):
    """Where a checkout lies in a release."""

    tree: str = ""
    folder: str = ""

    def evidence(
        self, name: str, basis: Basis, verdict: Verdict, message: Phrase, place: Place
    ) -> Evidence:
        return Evidence(
            basis, verdict, message, self.tree, self.folder + place.file, place.line, name
        )


class Code(NamedTuple):
    origin: Origin
    file: str
    api: Api | None  # None if it could not be evaluated
    problem: Problem | None = None


@dataclass(frozen=True)
class ApiEntry:
    name: str
    codes: tuple[Code, ...] = ()  # several if a repository and its fork both have it
    doc: ApiDoc | None = None
    doc_origin: Origin = Origin()  # noqa: RUF009 (immutable)
    generated_from: Entry | None = None
    _supports: dict[str, dict[str, Support]] = field(default_factory=dict, compare=False)

    @property
    def code(self) -> Api | None:
        return self.codes[0].api if self.codes else None

    @cached_property
    def parameters(self) -> list[str | None]:
        """By position. None stands for a parameter that has no dtype."""
        if self.code:
            return [each.name if each.has_dtype else None for each in self.code.parameters]
        if self.generated_from:
            return [each.name if each.label else None for each in self._generated]
        listed = self.doc.parameters if self.doc else ()
        return [each.name if each.general or each.by_chip else None for each in listed]

    @cached_property
    def _generated(self) -> list["GeneratedParameter"]:
        if not (entry := self.generated_from):
            return []
        return documented_parameters(entry, self.doc) if self.doc else generated_parameters(entry)

    @cached_property
    def typed_parameters(self) -> list[str]:
        return list(filter(None, self.parameters))

    @cached_property
    def inputs(self) -> list[str]:
        """The tensors that it reads, as far as that is known."""
        if self.code:
            tensors = [each for each in self.code.parameters if each.kind.startswith("tensor")]
            return [t.name for t in tensors if not t.is_output or t.name.endswith("Ref")]
        return [each.name for each in self._generated if each.label and not each.is_output]

    @cached_property
    def outputs(self) -> list[str]:
        if self.code:
            tensors = [each.name for each in self.code.parameters if each.kind.startswith("tensor")]
        else:
            tensors = self.typed_parameters if self.generated_from else []
        return [name for name in tensors if name not in self.inputs]

    @cached_property
    def operator_labels(self) -> dict[str, str]:
        """For a generated API, what its definition calls each parameter."""
        return {each.name: each.label for each in self._generated if each.label}

    @cached_property
    def doc_names(self) -> dict[str, str]:
        """What its doc calls each parameter: the same, or else what stands in the same place."""
        listed = [each.name for each in self.doc.parameters] if self.doc else []
        renamed = zip(self.parameters, listed, strict=False)
        placed = dict(renamed) if len(listed) == len(self.parameters) else {}
        names = {
            name: name if name in listed else placed.get(name) for name in self.typed_parameters
        }
        return {name: other for name, other in names.items() if other}

    def doc_takes(self, parameter: str, chip: str, dtype: str) -> bool | None:
        name = self.doc_names.get(parameter, "")
        return self.doc.takes(name, chip, dtype) if self.doc else None

    def support(self, chip: str) -> dict[str, Support]:
        """By parameter, the dtypes that its code or its matrix accepts. Empty if not known."""
        if chip not in self._supports:
            code = self.code
            self._supports[chip] = supported_dtypes(code, chip) if code else self._listed(chip)
        return self._supports[chip]

    def _listed(self, chip: str) -> dict[str, Support]:
        matrices = self.generated_from.matrices(chip) if self.generated_from else []
        slots = [slot for matrix in matrices for slot in matrix.slots]
        listed = {
            name: tuple({d for slot in slots if slot.label == label for d in slot.parameter.dtypes})
            for name, label in self.operator_labels.items()
        }
        return {name: Support(dtypes, ()) for name, dtypes in listed.items() if dtypes}

    @cached_property
    def listed_dtypes(self) -> set[str]:
        """Those in any list of its check. A test that most dtypes pass is no list."""
        checks = self.code.checks if self.code else ()
        lists = map(dtypes_in, {mask for check in checks for mask in check.passing if mask})
        return {dtype for listed in lists if "DT_STRING" not in listed for dtype in listed}

    def may_take(self, chip: str, dtypes: Mapping[str, str]) -> bool:
        """A quick test, of each parameter alone."""
        support = self.support(chip)
        return all(
            dtype in support[name].accepted or dtype in support[name].unknown
            for name, dtype in dtypes.items()
            if name in support
        )

    def is_ticked(self, chip: str) -> bool:
        return bool(self.doc and chip in self.doc.products and self.doc.products[chip].supported)

    def is_unchecked(self, parameter: str, chip: str) -> bool:
        support = self.support(chip).get(parameter)
        return support is not None and len(support.accepted) == len(TENSOR_DTYPES)

    def parameter_named(self, name: str) -> str | None:
        """Also by its name in the doc, in the definition or in a device's message."""
        if name in self.typed_parameters:
            return name
        return self._by_key.get(normalise(name)) or self._by_key.get(bare_key(name))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {normalise(other): name for name, other in reversed(list(self._other_names()))}

    def _other_names(self) -> Iterator[tuple[str, str]]:
        """The surest first."""
        names = self.typed_parameters
        yield from ((name, name) for name in names)
        yield from self.doc_names.items()
        yield from self.operator_labels.items()
        for check in self.code.checks if self.code else ():
            if check.alias and len(check.parameters) == 1:
                yield check.parameters[0], check.alias
        yield from ((name, bare_key(name)) for name in names)
        yield from ((name, usual) for name in names[:1] for usual in _FIRST_NAMES)


def bare_key(parameter: str) -> str:
    """Makes biasOptional and bias, or selfRef and self, one name."""
    return normalise(_SUFFIX.sub("", parameter))


class GeneratedParameter(NamedTuple):
    name: str
    label: str = ""  # in the definition; "" for an attribute
    is_output: bool = False


def generated_parameters(entry: Entry) -> list[GeneratedParameter]:
    """Inputs, attributes and outputs. An output that has an input's name is that input."""
    operator = entry.main.operator
    slots = slots_of(operator.inputs, operator.outputs)
    inputs = [GeneratedParameter(s.label, s.label) for s in slots if not s.is_output]
    attributes = [GeneratedParameter(each.name) for each in operator.attrs]
    labels = [s.label for s in slots if s.is_output and s.label == s.parameter.name]
    names = ["out"] if len(labels) == 1 else labels
    outputs = [GeneratedParameter(*pair, True) for pair in zip(names, labels, strict=True)]
    return inputs + attributes + outputs


def documented_parameters(entry: Entry, doc: ApiDoc) -> list[GeneratedParameter]:
    """With the doc's names. Empty if the doc is of an API that this definition does not generate.

    An older version of the API lacks the last attributes.
    """
    generated, names = generated_parameters(entry), [each.name for each in doc.parameters]
    attributes = [each for each in generated if not each.label]
    if not 0 <= (lacking := len(generated) - len(names)) <= len(attributes):
        return []
    kept = [each for each in generated if each not in attributes[len(attributes) - lacking :]]
    pairs = list(zip(kept, names, strict=True))
    is_exact = not lacking and normalise(doc.name) == normalise(f"aclnn{entry.name}")
    is_alike = all(bare_key(name) == bare_key(each.name) for each, name in pairs if each.label)
    return [each._replace(name=name) for each, name in pairs] if is_exact or is_alike else []
