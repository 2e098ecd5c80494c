from dashboard.cli import Subcommand

SUBCOMMANDS = [
    Subcommand("tile", "Find the best tiling for a cost model.", "tiling_app.commands.tile:tile"),
]
