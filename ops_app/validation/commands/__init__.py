from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "reference",
        "Compute an operator's goldens from a folder of inputs.",
        f"{__name__}.reference:reference",
    ),
    Subcommand(
        "validate",
        "Hold a device's outputs against the reference, case by case.",
        f"{__name__}.validate:validate",
    ),
    Subcommand("compare", "Compare two tensor files.", f"{__name__}.compare:compare_files"),
]
