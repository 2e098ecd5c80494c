from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "record",
        "Run a PyTorch program, and record its calls.",
        "traces_app.commands.record:record",
    ),
]
