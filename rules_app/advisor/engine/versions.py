"""Which versions a trace is advised for."""

from dashboard.phrases import Phrase, say
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.versions import VersionPair
from traces_app.engine.origins import Setup
from traces_app.engine.versions import version_key


def choose_versions(
    book: Rulebook, setup: Setup, cann: str = "", torch: str = ""
) -> tuple[VersionPair, list[Phrase]]:
    """Those asked for, else those that the profiler recorded, else the newest; with notices."""
    cann, torch = cann.strip() or setup.cann, torch.strip() or setup.torch
    pair = book.fill_in(cann, torch)
    if not book.entries:
        return pair, []
    notices = []
    pairs = (("CANN", cann, pair.cann), ("torch", torch, pair.torch))
    if assumed := [f"{name} {version}" for name, known, version in pairs if not known]:
        notices.append(
            say(
                "Where neither you nor the trace names a version, the newest in the rules is"
                " assumed: {versions}. Name your own, as an older one may lack some of these APIs.",
                versions=", ".join(assumed),
            )
        )
    if fallback := book.in_effect(*pair).fallback:
        notices.append(fallback)
    return pair, notices


def choose_common_versions(
    book: Rulebook, before: Setup, after: Setup, cann: str = "", torch: str = ""
) -> tuple[VersionPair, list[Phrase]]:
    """One pair for both sides of a comparison. The later trace's versions come first."""
    known = Setup(after.cann or before.cann, after.torch or before.torch)
    pair, notices = choose_versions(book, known, cann, torch)
    sides = (("CANN", before.cann, pair.cann), ("torch", before.torch, pair.torch))
    overridden = [
        f"{name} {own}"
        for name, own, used in sides
        if own and version_key(own) != version_key(used)
    ]
    if overridden:
        notices.append(
            say(
                "The earlier trace ran on {own}. It is compared under the rules for {pair}, so"
                " that a rule which only one version has does not pass for a change.",
                own=", ".join(overridden),
                pair=str(pair),
            )
        )
    return pair, notices
