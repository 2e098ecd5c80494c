"""The chip that a command's options name. It is the one that the server would find."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from msgspec.json import decode

from dashboard.environment import database_url, home_folder
from tiling_app.engine import chips
from tiling_app.engine.chips import Chip


def load_chip(name: str) -> Chip:
    if name.lower().endswith(".ini") or Path(name).is_file():
        return chips.read_platform_file(Path(name), name)
    return chips.find_chip(name, _known_chips())


def chip_unless_limits(name: str, overrides: dict[str, int]) -> Chip | None:
    """Limits given without a chip stand alone: they are never mixed with the default chip's."""
    return None if overrides and not name else load_chip(name)


def _known_chips() -> list[Chip]:
    """Starting Django takes longer than all the rest of `tile`, so SQLite is read directly."""
    if not database_url():
        database = home_folder() / "data" / "opatlas.sqlite3"
        if not database.exists():
            return chips.with_built_in([])
        # If this fails, Django upgrades the tables or says what is wrong with them.
        with suppress(sqlite3.Error), closing(sqlite3.connect(database)) as connection:
            rows = connection.execute("SELECT name, limits, rates FROM tiling_app_importedchip")
            return chips.with_built_in(Chip(name, *map(decode, facts)) for name, *facts in rows)

    from dashboard.home import open_home, reporting_database_errors

    with reporting_database_errors():
        open_home()
        from tiling_app.library import known_chips

        return known_chips()
