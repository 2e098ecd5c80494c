from dashboard.cli import Subcommand

NO_MIGRATE = {"needs_home": True, "migrates": False}

SUBCOMMANDS = [
    Subcommand("serve", "Run the dashboard, its workers and beat.", f"{__name__}.serve:serve"),
    Subcommand(
        "import", "Import files, folders, archives or git URLs.", f"{__name__}.imports:run", True
    ),
    Subcommand("web", "Run the web server alone.", f"{__name__}.web:web", True),
    Subcommand("worker", "Run Celery workers alone.", f"{__name__}.celery:worker", True),
    Subcommand("beat", "Run the scheduler alone.", f"{__name__}.celery:beat", True),
    Subcommand("backup", "Write all data to one file.", f"{__name__}.backup:backup", **NO_MIGRATE),
    Subcommand("restore", "Read a backup.", f"{__name__}.backup:restore", **NO_MIGRATE),
    Subcommand("doctor", "Check this set-up.", f"{__name__}.doctor:doctor", **NO_MIGRATE),
    Subcommand("user add", "Add a user.", f"{__name__}.users:add", True),
    Subcommand("user link", "Print a one-time sign-in link.", f"{__name__}.users:link", True),
    Subcommand("user token", "Make an API token.", f"{__name__}.users:token", True),
]
