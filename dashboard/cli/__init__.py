"""The opatlas command."""

from dashboard.cli.dispatch import BAD_INPUT, FINDINGS, Subcommand, main

__all__ = ["BAD_INPUT", "FINDINGS", "Subcommand", "main"]
