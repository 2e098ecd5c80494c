from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "ops check",
        "Say whether a call, an API or an operator takes dtypes on a chip.",
        "ops_app.catalogue.commands.check:check",
    ),
    Subcommand(
        "ops diff",
        "Show what changed between two releases or trees.",
        "ops_app.catalogue.commands.diff:diff",
    ),
    Subcommand(
        "ops dump",
        "Print operator definitions as JSON lines.",
        "ops_app.catalogue.commands.dump:dump",
    ),
    Subcommand(
        "ops explain",
        "Say what to do about the dtype errors in a device's log.",
        "ops_app.catalogue.commands.explain:run",
    ),
    Subcommand("ops lint", "Check operator definitions.", "ops_app.catalogue.commands.lint:lint"),
    Subcommand(
        "ops port",
        "Show what runs on one chip and not on another.",
        "ops_app.catalogue.commands.port:port",
    ),
]
