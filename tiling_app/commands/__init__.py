from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand("tile", "Find the best tiling for a cost model.", "tiling_app.commands.tile:tile"),
    Subcommand(
        "sweep", "Find the best tilings for many shapes.", "tiling_app.commands.sweep:sweep"
    ),
    Subcommand(
        "calibrate",
        "Fit a cost model to measured times.",
        "tiling_app.commands.calibrate:calibrate",
    ),
    Subcommand(
        "headroom",
        "Estimate what a profile's kernels could gain.",
        "tiling_app.commands.headroom:headroom",
    ),
]
