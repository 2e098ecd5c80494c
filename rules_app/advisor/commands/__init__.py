from dashboard.cli import Subcommand

SUBCOMMANDS: list[Subcommand] = []
