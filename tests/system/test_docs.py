"""The docs are true of the product: their commands, their links and their list of settings.

Every command in an `sh` block runs. It must exit with 0, or with 1 if its line ends in
`# exit status 1`. Each line of an `output` block must be in what the `sh` block above it prints;
"…" stands for any text.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from dashboard.cli.dispatch import build_command
from tests.conftest import ROOT
from tests.support.servers import Installation

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# `make` is what runs these tests.
PRELUDE = """
set -euo pipefail
make() { command make --dry-run --directory "$CHECKOUT" "$@"; }
"""
FINDING = re.compile(r" +# exit status 1\b.*")
END_OF_BLOCK = "<end of block>"
VARIABLE = re.compile(r"\b(?:OPATLAS_[A-Z0-9_]*[A-Z0-9]|(?:DATABASE|EMAIL|REDIS)_URL)\b")
SET_UP = """
from dashboard.accounts.links import first_admin
from dashboard.importing.starter import load_starter_set
load_starter_set()
first_admin()
"""


def tokens(page):
    for token in MarkdownIt("js-default").parse(page.read_text()):
        yield from [token, *(token.children or [])]


def examples(page):
    """Each `sh` block, with the lines of output that the page shows for it."""
    found = []
    for token in tokens(page):
        if token.info == "sh":
            found.append((token.content, []))
        elif token.info == "output":
            found[-1][1].extend(filter(str.strip, token.content.splitlines()))
    return found


def is_printed(line, output):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("…"))
    return any(re.search(pattern, " ".join(each.split())) for each in output.splitlines())


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_the_commands_end_and_print_as_the_page_says(page, tmp_path):
    installation = Installation(tmp_path / "home", DATABASE_URL="", REDIS_URL="")
    installation.run("migrate")
    installation.shell(SET_UP)
    for starter in [*ROOT.glob("*_app/starter"), *ROOT.glob("*_app/*/starter")]:
        shutil.copytree(starter, tmp_path / starter.relative_to(ROOT))
    script = "".join(f"{commands}echo '{END_OF_BLOCK}'\n" for commands, _ in examples(page))
    path = f"{installation.command.parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", PRELUDE + FINDING.sub(" && exit 9 || [ $? = 1 ]", script)],
        env=installation.env | {"PATH": path, "CHECKOUT": str(ROOT)},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stdout) == (0, False), done.stdout
    outputs = done.stdout.split(END_OF_BLOCK)[:-1]
    for (_, shown), output in zip(examples(page), outputs, strict=True):
        assert [line for line in shown if not is_printed(line, output)] == [], output


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    files = {target.partition("#")[0] for target in targets if target and "://" not in target}
    assert [file for file in files if not (page.parent / file).exists()] == []


def test_the_reference_has_every_subcommand():
    reference = (ROOT / "docs/commands.md").read_text()
    assert [name for name in build_command().subcommands if f"`{name}" not in reference] == []


def test_the_page_of_settings_has_every_variable_that_is_read_and_no_other():
    sources = (path for path in ROOT.glob("[!.]*/**/*.py") if path != Path(__file__))
    quoted = (text for path in sources for text in re.findall(r'"(\w+)"', path.read_text()))
    read = set(filter(VARIABLE.fullmatch, quoted))
    assert read == set(VARIABLE.findall((ROOT / "docs/settings.md").read_text()))
