from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "rules show",
        "Show the rules in effect for a CANN and a torch version.",
        "rules_app.commands.show:show",
    ),
    Subcommand("rules lint", "Check rule files.", "rules_app.commands.lint:lint"),
    Subcommand(
        "rules diff",
        "Show how the rules in effect differ between two rule files.",
        "rules_app.commands.diff:diff",
    ),
    Subcommand(
        "rules export",
        "Write rules as YAML, for OpAtlas or for msprof-analyze.",
        "rules_app.commands.export:export",
    ),
]
