import sys

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_table
from dashboard.server.doctor import diagnose


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Say what is wrong with this set-up. The exit status is 1 if anything is."""
    findings = diagnose()
    if as_json:
        print_json({"checks": [finding._asdict() for finding in findings]})
    else:
        rows = ((check, "ok" if ok else "FAILED", detail) for check, ok, detail in findings)
        print_table(["Check", "Result", "Detail"], rows)
    if not all(finding.ok for finding in findings):
        sys.exit(FINDINGS)
