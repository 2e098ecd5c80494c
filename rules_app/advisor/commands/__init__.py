from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "advise",
        "Find the fused APIs that would speed up a profiled step.",
        "rules_app.advisor.commands.advise:advise",
    ),
]
