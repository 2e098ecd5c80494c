"""Which versions a trace is advised for."""

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.traces.origins import Setup
from rules_app.engine.versions import VersionPair


def fill_in_versions(book: Rulebook, known: Setup) -> VersionPair:
    """A version that is not known is taken to be the newest."""
    return VersionPair(known.cann or book.cann_versions[-1], known.torch or book.torch_versions[-1])


def choose_versions(
    book: Rulebook, setup: Setup, cann: str = "", torch: str = ""
) -> tuple[VersionPair, list[Phrase]]:
    """Those asked for, else those the profiler recorded, else the newest; and what to say of it."""
    if not book.claims:
        raise InputError(say("the rules name no CANN and torch versions"))
    cann, torch = cann.strip() or setup.cann, torch.strip() or setup.torch
    pair = fill_in_versions(book, Setup(cann, torch))
    notices = []
    pairs = (("CANN", cann, pair.cann), ("torch", torch, pair.torch))
    if assumed := [f"{name} {version}" for name, known, version in pairs if not known]:
        notices.append(
            say(
                "The trace records no versions, so the newest in the rules is assumed: {versions}."
                " Name your own, as an older one may lack some of these APIs.",
                versions=", ".join(assumed),
            )
        )
    if fallback := book.in_effect(*pair).fallback:
        notices.append(fallback)
    return pair, notices
