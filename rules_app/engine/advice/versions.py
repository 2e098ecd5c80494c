"""Which versions a trace is advised for."""

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.traces.digest import Setup
from rules_app.engine.versions import VersionPair


def fill_in_versions(book: Rulebook, known: Setup) -> VersionPair:
    """A version that is not known is taken to be the newest."""
    return VersionPair(known.cann or book.cann_versions[-1], known.torch or book.torch_versions[-1])


def choose_versions(
    book: Rulebook, setup: Setup, cann: str = "", torch: str = ""
) -> tuple[VersionPair, list[Phrase]]:
    """Those asked for, else those the profiler recorded, else the newest; and what to say of it."""
    if not book.claims:
        raise InputError("the rules name no CANN and torch versions")
    cann, torch = cann.strip() or setup.cann, torch.strip() or setup.torch
    pair = fill_in_versions(book, Setup(cann, torch))
    notices = []
    if not (cann and torch):
        notices.append(
            Phrase(
                "The trace does not record its versions, so CANN {cann} with torch {torch} is"
                " assumed. Name your own: an older CANN has fewer fused APIs.",
                pair._asdict(),
            )
        )
    if fallback := book.in_effect(*pair).fallback:
        notices.append(fallback)
    return pair, notices
