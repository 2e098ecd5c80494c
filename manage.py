#!/usr/bin/env python
"""The opatlas command, run from a checkout. It takes Django's own subcommands too."""

from dashboard.cli import main

if __name__ == "__main__":
    main()
