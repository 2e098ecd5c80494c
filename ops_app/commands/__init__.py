from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "ops check",
        "Say whether an operator takes dtypes on a chip.",
        "ops_app.commands.check:check",
    ),
    Subcommand(
        "ops diff", "Show what changed between two releases or trees.", "ops_app.commands.diff:diff"
    ),
    Subcommand(
        "ops dump", "Print operator definitions as JSON lines.", "ops_app.commands.dump:dump"
    ),
    Subcommand("ops lint", "Check operator definitions.", "ops_app.commands.lint:lint"),
    Subcommand(
        "ops port", "Show what runs on one chip and not on another.", "ops_app.commands.port:port"
    ),
]
