from pathlib import Path

import click

from dashboard.cli.options import OUTPUT_FILE
from dashboard.files.writing import write_whole
from rules_app.commands.source import load_document, load_rulebook, rules_option
from rules_app.engine import peer
from rules_app.engine.rulebook import Rulebook


@click.command()
@rules_option
@click.option("--peer", "for_peer", is_flag=True, help="Flatten the rules for msprof-analyze.")
@click.option("--cann", default="", metavar="VERSION", help="With --peer: your CANN version.")
@click.option("--torch", default="", metavar="VERSION", help="With --peer: your torch version.")
@click.option(
    "--as-cann",
    type=click.Choice(peer.ACCEPTED_CANN),
    help=f"File the rules for --cann under this version. Default: {peer.DEFAULT_PAIR.cann}.",
)
@click.option(
    "--as-torch",
    type=click.Choice(peer.ACCEPTED_TORCH),
    help=f"File the rules for --torch under this version. Default: {peer.DEFAULT_PAIR.torch}.",
)
@click.option("--out", "-o", type=OUTPUT_FILE, default="-", help="Default: standard output.")
def export(
    rules_file: Path | None,
    for_peer: bool,
    cann: str,
    torch: str,
    as_cann: str | None,
    as_torch: str | None,
    out: Path,
) -> None:
    """Write rules as YAML that imports to the same rules, or with --peer for msprof-analyze.

    Its command accepts no current version, so --cann and --torch file the rules for your
    versions under a pair that it does accept.
    """
    if any((cann, torch, as_cann, as_torch)) and not (for_peer and cann and torch):
        raise click.UsageError("to file rules under another version, give --peer, --cann, --torch")
    if for_peer:
        filing = peer.Filing.of(cann, torch, as_cann or "", as_torch or "")
        text = _for_peer(load_rulebook(rules_file), filing)
    else:
        text = load_document(rules_file).as_yaml()
    if out.name == "-":
        click.echo(text.encode(), nl=False)
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, text.encode())


def _for_peer(book: Rulebook, filing: peer.Filing | None) -> str:
    text, left_out = peer.export_for_peer(book, filing)
    for api, pattern in left_out:
        click.echo(f"warning: msprof-analyze cannot match {pattern} ({api}); left out", err=True)
    if not filing and (refused := [v for v in book.cann_versions if v not in peer.ACCEPTED_CANN]):
        click.echo(
            f"note: msprof-analyze does not accept CANN {', '.join(refused)};"
            " to use the rules of one, give --cann and --torch",
            err=True,
        )
    return text
