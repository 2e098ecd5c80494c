"""The commands that the docs show in `sh` blocks run, and the docs' links lead somewhere."""

import os
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from dashboard import FEATURE_APPS
from dashboard.cli.dispatch import build_command
from tests.conftest import ROOT
from tests.support.servers import Installation

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# Status 1 is a finding, such as a lint error. `make` is what runs these tests.
PRELUDE = """
opatlas() { command opatlas "$@" || [ $? = 1 ]; }
make() { command make --dry-run --directory "$CHECKOUT" "$@"; }
"""
SET_UP = """
from dashboard.accounts.links import first_admin
from dashboard.importing.starter import load_starter_set
load_starter_set()
first_admin()
"""


def tokens(page):
    for token in MarkdownIt("js-default").parse(page.read_text()):
        yield from [token, *(token.children or [])]


def commands(page):
    return "".join(token.content for token in tokens(page) if token.info == "sh")


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=name)
def test_the_commands_run(page, tmp_path):
    installation = Installation(tmp_path / "home", DATABASE_URL="", REDIS_URL="")
    installation.run("migrate")
    installation.shell(SET_UP)
    for app in FEATURE_APPS:
        starter = f"{app.replace('.', '/')}/starter"
        shutil.copytree(ROOT / starter, tmp_path / starter)
    path = f"{installation.command.parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", PRELUDE + commands(page)],
        env=installation.env | {"PATH": path, "CHECKOUT": str(ROOT)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    files = {target.partition("#")[0] for target in targets if target and "://" not in target}
    assert [file for file in files if not (page.parent / file).exists()] == []


def test_the_reference_has_every_subcommand():
    reference = (ROOT / "docs/commands.md").read_text()
    assert [name for name in build_command().subcommands if f"`{name}" not in reference] == []
