"""Applies dataflow rules to a graph. A block goes to the first rule that can take it."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from dashboard.phrases import Phrase, say
from rules_app.advisor.engine.graph.building import Graph
from rules_app.advisor.engine.graph.matcher import Match, Matcher
from rules_app.advisor.engine.graph.nodes import PERMUTE, PRODUCT, SUM, UNKNOWN, VIEWS, Node
from rules_app.advisor.engine.graph.plausibility import HORIZON, probably_used, skips_a_step
from rules_app.advisor.engine.objections import Target
from rules_app.advisor.engine.repeats import REACH
from rules_app.advisor.engine.report import Objection, Operand
from rules_app.advisor.engine.verdicts import (
    Filling,
    Verdict,
    api_dtype,
    check_conditions,
    variant_of,
)
from rules_app.engine.dataflow import terms
from rules_app.engine.dataflow.expressions import Tensor
from rules_app.engine.dataflow.forms import CHIP, parse_form
from rules_app.engine.dataflow.patterns import PRIVATE
from rules_app.engine.dataflow.rules import DataflowRule, Form

MAX_READINGS = 64  # of one form at one call


class Found(NamedTuple):
    verdict: Verdict
    anchor: int  # the row of its result
    rows: list[int]  # in order, with its views
    computed: set[int]


class Candidate:
    """A form of a rule, with the verdicts that it has already reached."""

    def __init__(self, rule: DataflowRule, form: Form, target: Target) -> None:
        self.rule, self.form, self.target = rule, parse_form(form), target
        self._verdicts: dict[tuple[object, ...], Verdict | None] = {}

    @cached_property
    def endings(self) -> set[tuple[str, frozenset[str], frozenset[str]]]:
        """For each alternative: its last operator, its heads, and all operators that it needs."""
        return {
            (
                getattr(term, "operator", SUM if isinstance(term, terms.Sum) else PRODUCT),
                term.heads,
                term.operators,
            )
            for term in terms.alternatives(self.form.pattern.term)
        }

    def anchors(self, graph: Graph, taken: set[int]) -> list[Node]:
        """The results that a match could end in: all that it needs is close by, and still free.

        In a recording the last comes first, as its block may include one that ends sooner. Guesses
        go in order, so that each block has taken its own steps before a later one looks back.
        """
        found: dict[Node, None] = {}
        for last, heads, needed in self.endings:
            free = [[r for r in graph.rows.get(name, ()) if r not in taken] for name in needed]
            for node in graph.results.get(last, ()) if all(free) else ():
                if heads <= node.heads and all(
                    bisect(rows, node.row) > bisect(rows, node.row - REACH - 1) for rows in free
                ):
                    found[node] = None
        return sorted(found, key=lambda node: node.row, reverse=graph.is_exact)

    def judge(self, match: Match, anchor: Node, graph: Graph, has_gradient: bool) -> Verdict | None:
        """None if the form's conditions show that the match computes something else."""
        bound = {self.form.pattern.name: anchor, **match.bound}
        bindings = {n: _described(value) for n, value in bound.items() if n[0] != PRIVATE}
        dtype = (_final_cast(anchor, graph) or anchor).dtype
        spelling = "{}" if anchor.is_held else _permutation(graph.outputs[anchor.row][0])
        bindings[self.form.pattern.name] = Tensor(anchor.shape, anchor.dtype, anchor.requires_grad)
        is_proven = graph.is_exact and not match.assumes
        key = (*bindings.items(), dtype, spelling, has_gradient, is_proven)
        if key not in self._verdicts:
            tensors = {n: _operand(n, v) for n, v in bound.items() if isinstance(v, Node)}
            filling = Filling(self.form, bindings, tensors, dtype, spelling)
            self._verdicts[key] = self._verdict(filling, has_gradient, is_proven)
        return self._verdicts[key]

    def _verdict(self, filling: Filling, has_gradient: bool, is_proven: bool) -> Verdict | None:
        api, form, bindings = self.rule.api, self.form, filling.bindings
        failed, are_decided = check_conditions(form.conditions, bindings)
        if failed:
            return None
        if refusal := self.target.objection(self.rule, api_dtype(form, bindings), has_gradient):
            return Verdict(api, refusal)
        if limit := check_conditions(form.limits, {CHIP: self.target.chip, **bindings})[0]:
            return Verdict(api, say("It needs {condition}.", condition=limit))
        return Verdict(
            api,
            is_confirmed=is_proven and are_decided,
            notes=tuple(self.target.doubts(self.rule)),
            variant=(*variant_of(form, bindings), filling.result_dtype, filling.result_spelling),
            filling=filling,
        )


def candidates(rules: Sequence[DataflowRule], target: Target) -> list[Candidate]:
    return [Candidate(rule, form, target) for rule in rules for form in rule.forms if form.match]


class Search:
    def __init__(self, graph: Graph, assumes_gradients: bool) -> None:
        self.graph = graph
        self.assumes_gradients = assumes_gradients
        self.matcher = Matcher(graph.is_exact)

    def blocks(
        self, forms: Sequence[Candidate], named: Mapping[str, Sequence[bool]]
    ) -> Iterator[Found]:
        """`named` has, for each rule that only checks, the rows that its name patterns match."""
        taken = self.matcher.taken
        refused: dict[int, list[Found]] = defaultdict(list)  # by anchor
        for candidate in forms:
            rows = named[candidate.rule.api] if candidate.rule.checks_only else None
            for anchor in candidate.anchors(self.graph, taken):
                if anchor.row in taken or not (found := self._best(candidate, anchor, rows)):
                    continue
                if found.verdict.refusal:
                    refused[anchor.row].append(found)
                else:
                    taken |= found.computed
                    yield _with_objections(found, refused.pop(anchor.row, []))
        for row in sorted(refused, reverse=True):  # last first: a block ends after its parts
            found = refused[row][-1]  # the last rule to be tried asks the least
            if taken.isdisjoint(found.computed):
                taken |= found.computed
                yield found

    def _best(
        self, candidate: Candidate, anchor: Node, named: Sequence[bool] | None
    ) -> Found | None:
        """The first reading that is advice, or else the first that is refused."""
        form, refused = candidate.form, None
        has_gradient = self.assumes_gradients or bool(anchor.requires_grad)
        readings = self.matcher.matches(form.pattern.term, anchor, form.outputs)
        for match in islice(readings, MAX_READINGS):
            computed = {anchor.row, *(n.row for n in match.nodes if n.operator not in VIEWS)}
            if anchor.row - min(computed) > REACH or not self._is_plausible(match, anchor):
                continue
            if named is not None and not any(named[row] for row in computed):
                continue
            verdict = candidate.judge(match, anchor, self.graph, has_gradient)
            if verdict is None or self._is_excepted(candidate, match):
                continue
            if reason := self._outside_use(candidate, match, anchor, computed):
                verdict = Verdict(verdict.api, reason)
            found = Found(verdict, anchor.row, self._rows(match, anchor), computed)
            if not verdict.refusal:
                return found
            refused = refused or found
        return refused

    def _is_plausible(self, match: Match, anchor: Node) -> bool:
        return self.graph.is_exact or not skips_a_step(self.graph, match, anchor)

    def _rows(self, match: Match, anchor: Node) -> list[int]:
        nodes = (*match.nodes, anchor, _final_cast(anchor, self.graph) or anchor)
        rows = {node.row for node in nodes if anchor.row - node.row <= REACH}
        idle = (row for node in nodes for row in self.graph.idle_rows.get(node, ()))
        return sorted(rows.union(row for row in idle if min(rows) < row < anchor.row))

    def _is_excepted(self, candidate: Candidate, match: Match) -> bool:
        return any(
            isinstance(node := match.bound.get(exception.name), Node)
            and self.matcher.matches_nearest(exception.term, node)
            for exception in candidate.form.exceptions
        )

    def _outside_use(
        self, candidate: Candidate, match: Match, anchor: Node, computed: set[int]
    ) -> Phrase | None:
        """The API does not give its intermediates, so nothing else may read them."""
        graph = self.graph
        given = (match.bound.get(name) for name in candidate.form.outputs)
        hidden = computed - {anchor.row, *(node.row for node in given if isinstance(node, Node))}
        rows = {anchor.row, *(node.row for node in match.nodes)}
        made = (node for row in sorted(rows - {anchor.row}) for node in graph.outputs[row])
        steps = [node for node in made if _base(node).row in hidden]
        if graph.is_exact:
            inside = Counter(node for row in rows for node in graph.inputs[row])
            used = next((node for node in steps if node.uses > inside[node]), None)
        else:
            used = probably_used(graph, steps, match, anchor)
        if used is None:
            return None
        return say(
            "Other code uses the result of {operator}, which the API does not give.",
            operator=_base(used).made_by,
        )


def _with_objections(found: Found, refused: list[Found]) -> Found:
    reasons = {each.verdict.api: each.verdict.refusal for each in refused}
    reasons.pop(found.verdict.api, None)
    if objections := tuple(Objection(api, reason) for api, reason in reasons.items() if reason):
        return found._replace(verdict=replace(found.verdict, passed_over=objections))
    return found


def _final_cast(anchor: Node, graph: Graph) -> Node | None:
    """A cast that is the result's only use belongs to the block, unless it widens it."""
    cast = anchor.cast
    if cast is None or cast.is_widening or cast.row > anchor.row + HORIZON:
        return None
    return cast if (anchor.uses == 1 if graph.is_exact else cast.row == anchor.row + 1) else None


def _base(node: Node) -> Node:
    while node.operator in VIEWS:
        node = node.operands[0].nearest
    return node


def _operand(name: str, node: Node) -> Operand:
    held = node if node.is_held or not node.operands else node.operands[0]
    return Operand(name, held.shape, held.dtype, held.nearest.made_by)


def _permutation(node: Node) -> str:
    if node.operator != PERMUTE or not isinstance(order := node.arguments[1], tuple):
        return "{}"
    if len(order) == 2 or node.shape is None:
        return "{}.mT"
    rank = len(node.shape)
    return f"{{}}.permute{(*range(rank - len(order)), *(axis + rank for axis in order))}"


def _described(value: object) -> object:
    if not isinstance(value, Node):
        return None if value is UNKNOWN else value
    spelling = "{}"
    if not value.is_held:
        spelling = "~{}" if value.operator == "bitwise_not" else _permutation(value)
    return Tensor(value.shape, value.dtype, value.requires_grad, spelling)
