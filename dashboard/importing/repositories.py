"""Git repositories to import from: `URL`, or `URL@REF` for a tag or a branch."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress

PROTOCOLS = ("file", "git", "http", "https", "ssh")
STALLED_AFTER_SECONDS = 60

# The host may have a user before an "@", so only an "@" in the path starts a ref.
_ADDRESS = re.compile(
    rf"(?P<url>(?:(?:{'|'.join(PROTOCOLS)})://[^/]*/|[\w.-]+@[\w.-]+:)[^@]+)(?:@(?P<ref>.+))?"
)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_PROGRESS = re.compile(r"\((\d+)/(\d+)\)")  # Receiving objects:  45% (90/200)


class Repository(NamedTuple):
    url: str
    ref: str = ""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None if the text is no git URL."""
        found = _ADDRESS.fullmatch(text)
        return cls(found["url"].rstrip("/"), found["ref"] or "") if found else None

    @property
    def location(self) -> str:
        """The URL as it is stored and shown: with no password, and with or without ".git" alike."""
        return _CREDENTIALS.sub("", self.url).removesuffix(".git").rstrip("/")

    @property
    def name(self) -> str:
        return re.split("[/:]", self.location)[-1].strip(".") or "repository"

    def clone(self, parent: Path, progress: Progress) -> Path:
        """Checks out its one commit into a new folder below `parent`."""
        folder = parent / self.name
        command = ["git", "clone", "--depth=1", "--progress"]
        command += [f"--branch={self.ref}"] if self.ref else []
        environment = os.environ | {
            "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
            "GIT_TERMINAL_PROMPT": "0",  # a worker has no one to ask for a password
            "GIT_LFS_SKIP_SMUDGE": "1",
            "GIT_HTTP_LOW_SPEED_LIMIT": "1",
            "GIT_HTTP_LOW_SPEED_TIME": str(STALLED_AFTER_SECONDS),
            "LC_ALL": "C",
        }
        try:
            git = subprocess.Popen(
                [*command, "--", self.url, folder],
                env=environment,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            )
        except FileNotFoundError:
            raise self._not_fetched(say("git is not installed")) from None
        errors = []
        with git:
            try:
                for line in git.stderr or ():
                    if counts := _PROGRESS.search(line):
                        progress(int(counts[1]), int(counts[2]), self.location)
                    elif line.startswith(("fatal: ", "ssh: ")):
                        errors.append(_CREDENTIALS.sub("", line.removeprefix("fatal: ").strip()))
            except BaseException:  # cancelled: do not wait for the download
                git.kill()
                raise
        if git.returncode:
            raise self._not_fetched(errors[0] if errors else say("git failed"))
        return folder

    def _not_fetched(self, cause: object) -> InputError:
        message = say(
            "cannot be fetched: {cause}. With no network, download the repository elsewhere, and"
            " import its folder or archive.",
            cause=cause,
        )
        return InputError(message, self.location)


def release_named_by(repositories: Iterable[Repository], default: str = "") -> str:
    """The first tag or branch, so that two versions of a repository stand side by side."""
    return next((each.ref for each in repositories if each.ref), default)
