"""The order of CANN and torch versions, which are text: 2.10 is later than 2.9."""

import re

from dashboard.files.problems import InputError
from dashboard.phrases import say

MAX_VERSION_LENGTH = 60

VERSION = re.compile(
    r"v?(?P<major>\d+)\.(?P<minor>\d+)(?:\.(?P<stage>t|rc|)(?P<patch>\d+))?"
    r"(?P<build>[a-z.+_-][a-z\d.+_-]*)?",
    re.ASCII,
)
STAGES = ("t", "rc", "")  # test builds, release candidates, releases

VersionKey = tuple[int, int, int, int, tuple[str, ...]]


def version_key(version: str) -> VersionKey:
    """8.0.RC1 < 8.0.RC3 < 8.0.0 < 8.1.RC1. A build, such as 2.1.0+cpu, follows its release."""
    if len(version) > MAX_VERSION_LENGTH:
        raise InputError(say("a version has at most {limit} characters", limit=MAX_VERSION_LENGTH))
    if (parts := VERSION.fullmatch(version.lower())) is None:
        raise InputError(say("“{text}” is not a version such as 8.0.RC1 or 2.1.0", text=version))
    build = re.findall(r"\d+|[a-z]+", parts["build"] or "")
    return (
        int(parts["major"]),
        int(parts["minor"]),
        STAGES.index(parts["stage"] or ""),
        int(parts["patch"] or 0),
        tuple(word.zfill(MAX_VERSION_LENGTH) if word.isdigit() else word for word in build),
    )


def is_version(text: str) -> bool:
    try:
        version_key(text)
    except InputError:
        return False
    return True
