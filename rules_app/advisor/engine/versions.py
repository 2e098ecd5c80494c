"""Which versions a trace is advised for."""

from dashboard.phrases import Phrase, say
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.versions import VersionPair
from traces_app.engine.origins import Setup


def choose_versions(
    book: Rulebook, setup: Setup, cann: str = "", torch: str = ""
) -> tuple[VersionPair, list[Phrase]]:
    """Those asked for, else those the profiler recorded, else the newest; and what to say of it."""
    cann, torch = cann.strip() or setup.cann, torch.strip() or setup.torch
    pair = book.fill_in(cann, torch)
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
