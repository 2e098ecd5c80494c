"""What an imported catalogue has against advising an API."""

from dashboard.calls import ask_about_call
from dashboard.chips import USUAL_CHIP
from dashboard.phrases import Phrase, say


def catalogue_objection(
    api: str, chip: str, dtype: str | None, needs_backward: bool
) -> Phrase | None:
    if not (facts := ask_about_call(api, chip or USUAL_CHIP, [dtype])):
        return None
    if facts.is_retiring:
        return say("op-plugin is retiring it")
    if needs_backward and facts.has_backward is False:
        return say("op-plugin gives it no backward, and gradients flow here")
    return facts.reason if chip and facts.verdict == "no" else None
