from dashboard.cli import Subcommand

SUBCOMMANDS: list[Subcommand] = [
    Subcommand(
        "ops dump", "Print operator definitions as JSON lines.", "ops_app.commands.dump:dump"
    ),
]
