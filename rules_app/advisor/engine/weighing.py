"""Weighs all matches against the evidence, so that each block is advised once or refuted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from dashboard.chips import soc_name
from dashboard.phrases import Message, say
from rules_app.advisor.engine.blocks import candidates
from rules_app.advisor.engine.objections import RETIRED, Target
from rules_app.advisor.engine.occurrences import Occurrences, Verdicts, find_blocks
from rules_app.advisor.engine.options import Options
from rules_app.advisor.engine.scanner import Matches, Scanner, merged
from rules_app.advisor.engine.threads import Thread, threads_of
from rules_app.advisor.engine.verdicts import Verdict
from rules_app.engine.dataflow.forms import parse_replacement
from rules_app.engine.dataflow.replacements import fill_in
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.matching import Spans
from traces_app.engine.details import BACKWARD
from traces_app.engine.operators import VIEW_NAMES
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers, Mask, positions

OPTIMIZER_SECTION = "Optimizer"
NOBODY = -1
# Of several, the last is judged, as fewer APIs take it.
DTYPES = (None, "DT_FLOAT", "DT_FLOAT16", "DT_BF16", "DT_DOUBLE")

AUTOGRAD = say("Autograd runs these operators, so no line of the program can be replaced.")
UNCONNECTED = say("The operators follow one another, but do not take each other's results.")
NO_FORM = say("The names match, but the operators do not compute what the API does.")


class Weighing:
    """`named` has each API's matches of name patterns."""

    def __init__(self, scanner: Scanner, named: dict[str, Matches], options: Options) -> None:
        self.scanner = scanner
        trace = scanner.trace
        self.rules = {rule.api: rule for rule in options.all_rules}
        self.target = Target(soc_name(options.chip or trace.setup.chip), options.objection)
        self.threads = threads_of(trace)
        self.has_shapes = bool(trace.details and trace.details.has_shapes)
        self._numbers = Verdicts()
        self.occurrences: dict[int, list[Occurrences]] = defaultdict(list)  # by track
        # For each operator, the verdict of the group that computes it.
        self._owners = [np.full(len(track.names), NOBODY, np.int32) for _, track in scanner.tracks]

        named = {api: matches for api, matches in named.items() if matches}
        if self.has_shapes:
            self._find_blocks(named)
        for api, matches in self._with_own_names(named):
            for at, spans in matches.items():
                self._weigh(self.rules.get(api) or DataflowRule(api), at, spans, api in named)

    @property
    def verdicts(self) -> list[Verdict]:
        return list(self._numbers)

    def covered(self) -> Iterator[tuple[int, Integers]]:
        for at, groups in self.occurrences.items():
            is_advice = np.array([not verdict.refusal for verdict in self.verdicts], np.bool_)
            for each in groups:
                members = each.where(is_advice[each.verdicts]).members
                if at in self.threads:
                    yield at, members
                elif inside := self.scanner.operators_during(at, Spans(members, members + 1)):
                    yield inside[0], positions(*inside[1])

    def _find_blocks(self, named: dict[str, Matches]) -> None:
        rules = [r for r in self.rules.values() if not r.checks_only or r.api in named]
        forms = candidates(rules, self.target)
        checked = [r.api for r in rules if r.checks_only and any(f.match for f in r.forms)]
        for at, thread in self.threads.items():
            marks = {}
            for api in checked:
                if at in named[api]:
                    marks[api] = np.zeros(len(thread.calls), np.bool_)
                    marks[api][positions(*named[api][at])] = True
            if forms and len(thread.forward):
                self._add(at, find_blocks(thread, forms, marks, self._numbers), claims=True)

    def _add(self, at: int, found: Occurrences, claims: bool) -> None:
        self.occurrences[at].append(found)
        if claims:
            members = found.members[found.is_computed]
            self._owners[at][members] = found.each_member(found.verdicts)[found.is_computed]

    def _with_own_names(self, named: dict[str, Matches]) -> list[tuple[str, Matches]]:
        """With what dataflow rules match by name. The longest matches come first."""
        every = dict(named)
        for rule in self.rules.values():
            patterns = [(OPTIMIZER_SECTION, form.step) for form in rule.forms if form.step]
            if not self.has_shapes:
                patterns += [(OPERATOR_SECTION, pattern) for pattern in rule.names]
            found = [] if rule.checks_only else [self.scanner.of_pattern(*p) for p in patterns]
            if any(found):
                every[rule.api] = merged([named.get(rule.api, {}), *found])

        def length(matches: Matches) -> float:
            return max(float(np.mean(spans.ends - spans.starts)) for spans in matches.values())

        return sorted(every.items(), key=lambda item: -length(item[1]))

    def _weigh(self, rule: DataflowRule, at: int, spans: Spans, has_name_rule: bool) -> None:
        """Gives each match of a name pattern the first verdict that applies to it."""
        members, thread = positions(*spans), self.threads.get(at)
        numbers = np.full(len(spans.starts), NOBODY)
        sizes, sites = spans.ends - spans.starts, self.scanner.site_numbers({at: spans})
        found = Occurrences(members, np.ones(len(members), np.bool_), sizes, numbers, sites)

        def decide(applies: Mask | bool, verdict: Verdict) -> None:
            if (open_ := applies & (numbers == NOBODY)).any():
                numbers[open_] = self._numbers[verdict]

        earlier, owners = self.verdicts, self._owners[at][members]
        is_own = np.array([*(verdict.api == rule.api for verdict in earlier), False])
        is_advice = np.array([*(not verdict.refusal for verdict in earlier), False])
        rivals = np.maximum.reduceat(np.where(is_advice[owners], owners, NOBODY), found.starts)
        is_listed = (found.totals(is_own[owners]) > 0) | ((rivals != NOBODY) & (not has_name_rule))

        decide(rule.retired, Verdict(rule.api, RETIRED))
        if thread:
            decide(thread.phases[spans.starts] == BACKWARD, Verdict(rule.api, AUTOGRAD))
        for rival in sorted(set(rivals.tolist()) - {NOBODY}):
            reason = say("These operators are advised as {api}.", api=earlier[rival].api)
            decide(rivals == rival, Verdict(rule.api, reason))
        if thread and self.has_shapes:
            decide(any(form.match for form in rule.forms), Verdict(rule.api, NO_FORM))
        if thread and thread.flow and (numbers == NOBODY).any():
            decide(~self._are_connected(thread, found), Verdict(rule.api, UNCONNECTED))
        if (numbers == NOBODY).any():
            dtypes, has_gradient = self._circumstances(at, spans)
            for dtype, flows in product(range(len(DTYPES)), (False, True)):
                if (applies := (dtypes == dtype) & (has_gradient == flows)).any():
                    decide(applies, self._on_facts(rule, at, DTYPES[dtype], flows))

        found = found.where(~is_listed)
        is_refused = np.array([bool(verdict.refusal) for verdict in self.verdicts])[found.verdicts]
        self._add(at, found.where(is_refused), claims=False)
        self._add(at, found.where(~is_refused), claims=True)

    def _on_facts(
        self, rule: DataflowRule, at: int, dtype: str | None, has_gradient: bool
    ) -> Verdict:
        if refusal := self.target.objection(rule, dtype, has_gradient):
            return Verdict(rule.api, refusal)
        form = next((form for form in rule.forms if form.step), None)
        if form is None or at in self.threads:
            return Verdict(rule.api)
        # A step names its optimizer, so only the parameters' dtypes can be in doubt.
        is_confirmed = bool(dtype) and any(thread.flow for thread in self.threads.values())
        notes: tuple[Message, ...] = (*form.notes, *self.target.doubts(rule))
        code = fill_in(parse_replacement(form), {}, ())
        return Verdict(rule.api, None, is_confirmed, notes=notes, code=code)

    @cached_property
    def _dtypes(self) -> Integers:
        """For each distinct call, the index in DTYPES of its first float tensor's."""
        calls = next(iter(self.threads.values())).distinct_calls  # the same for each
        own: list[str | None] = []
        for call in calls:
            floats = (
                each.dtype for each in call.tensors if each.shape and each.dtype in DTYPES[1:]
            )
            inner = (own[child] for child in call.children)  # profilers give no dtype for a list
            own.append(next(floats, None) or next(filter(None, inner), None))
        return np.array([DTYPES.index(dtype) for dtype in own], np.int64)

    def _circumstances(self, at: int, spans: Spans) -> tuple[Integers, Mask]:
        """For each match, the index of its dtype, and whether gradients flow."""
        count, inside = len(spans.starts), self.scanner.operators_during(at, spans)
        has_gradient = np.full(count, at in self.threads and self.threads[at].assumes_gradients)
        if inside is None or not self.has_shapes:
            return np.zeros(count, np.int64), has_gradient
        thread, (starts, ends) = self.threads[inside[0]], inside[1]
        if at not in self.threads:  # an optimizer's step, which reads every parameter
            steps = (thread.calls[start:end] for start, end in zip(starts, ends, strict=True))
            return np.array([self._dtypes[calls].max(initial=0) for calls in steps]), has_gradient
        calls, inverse = np.unique_inverse(thread.calls[ends - 1])
        outputs = (thread.distinct_calls[call].outputs for call in calls.tolist())
        is_tracked = np.array([any(each.requires_grad for each in made) for made in outputs])
        return self._dtypes[thread.calls[starts]], has_gradient | is_tracked[inverse]

    def _are_connected(self, thread: Thread, found: Occurrences) -> Mask:
        """Whether each operator but a view shares a tensor with another of its match."""
        groups = found.each_member(np.arange(len(found.sizes)))
        columns = [thread.values(found.members, of_outputs) for of_outputs in (False, True)]
        members = np.concatenate([np.repeat(np.arange(len(groups)), n) for _, n in columns])
        values = np.concatenate([each for each, _ in columns]).astype(np.int64)
        keys = values * len(found.sizes) + groups[members]
        order = np.lexsort((members, keys))
        keys, members = keys[order], members[order]
        is_link = (keys[1:] == keys[:-1]) & (members[1:] != members[:-1])
        is_view = np.array([name in VIEW_NAMES for name in self.scanner.trace.names])
        is_linked = is_view[thread.track.names[found.members]]
        is_linked[members[1:][is_link]] = is_linked[members[:-1][is_link]] = True
        are_connected: Mask = (found.totals(~is_linked) == 0) | (found.sizes == 1)
        return are_connected
