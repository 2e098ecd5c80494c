"""Why an API cannot be used, though it computes the right thing."""

from msgspec import Struct

from dashboard.chips import find_family
from dashboard.dtypes import dtype_label, dtype_labels
from dashboard.phrases import Phrase, say
from rules_app.advisor.engine.options import Objector
from rules_app.engine.dataflow.rules import DataflowRule

RETIRED = say("It is being retired.")


class Target(Struct, frozen=True):
    """Where the advice is to run."""

    chip: str  # a family's soc; empty for any
    catalogue: Objector | None

    @property
    def label(self) -> str:
        family = find_family(self.chip)
        return family.label if family else self.chip

    def objection(self, rule: DataflowRule, dtype: str | None, has_gradient: bool) -> Phrase | None:
        if rule.retired:
            return RETIRED
        if rule.chips.get(self.chip) == ():
            return say("{chip} does not have it.", chip=self.label)
        taken = rule.chips.get(self.chip) or [d for each in rule.chips.values() for d in each]
        if dtype and taken and dtype not in taken:
            given, dtypes = dtype_label(dtype), ", ".join(dtype_labels(taken))
            if self.chip not in rule.chips:
                return say("It takes {dtypes}, not {dtype}.", dtypes=dtypes, dtype=given)
            return say(
                "On {chip} it takes {dtypes}, not {dtype}.",
                chip=self.label,
                dtypes=dtypes,
                dtype=given,
            )
        if has_gradient and rule.backward is False:
            return say("It has no backward, and gradients flow here.")
        return self.catalogue and self.catalogue(rule.api, self.chip, dtype, has_gradient)

    def doubts(self, rule: DataflowRule) -> list[Phrase]:
        if self.chip and rule.chips and self.chip not in rule.chips:
            return [say("Its sources do not say whether {chip} has it.", chip=self.label)]
        return []
