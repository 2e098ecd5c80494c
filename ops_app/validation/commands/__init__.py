from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand(
        "reference",
        "Compute an operator's goldens from a folder of inputs.",
        f"{__name__}.reference:reference",
    ),
    Subcommand(
        "prepare",
        "Write each case's inputs and goldens, to be run on a device.",
        f"{__name__}.prepare:prepare",
    ),
    Subcommand(
        "validate",
        "Compare a device's outputs with the reference, case by case.",
        f"{__name__}.validate:validate",
    ),
    Subcommand("cases", "Make cases of the shapes that a trace used.", f"{__name__}.cases:cases"),
    Subcommand("compare", "Compare two tensor files.", f"{__name__}.compare:compare_files"),
    *(
        Subcommand(name, summary, f"{__name__}.{target}", needs_home=True)
        for name, summary, target in (
            ("goldens add", "Register a checkout's golden scripts.", "goldens:add"),
            ("goldens list", "List the registered checkouts.", "goldens:list_trees"),
            ("goldens remove", "Forget a checkout's golden scripts.", "goldens:remove"),
            ("references add", "Register a function as an operator's reference.", "references:add"),
            ("references list", "List the reference functions.", "references:list_functions"),
            ("references remove", "Forget a reference function.", "references:remove"),
            ("candidates add", "Register a command or function to test.", "candidates:add"),
            ("candidates list", "List the registered commands.", "candidates:list_commands"),
            ("candidates remove", "Remove a registered command.", "candidates:remove"),
        )
    ),
]
