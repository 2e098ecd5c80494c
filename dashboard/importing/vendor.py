"""The vendor's public repositories, or a team's mirrors of them."""

from django.conf import settings

from dashboard.files.problems import InputError
from dashboard.importing.repositories import Repository
from dashboard.phrases import say

VENDOR_RELEASE = "vendor"


def vendor_repositories() -> list[Repository]:
    repositories = []
    for position, text in enumerate(settings.OPATLAS_VENDOR_REPOSITORIES, 1):
        if (repository := Repository.parse(text)) is None:
            # It is not quoted, as it may hold a password.
            message = say("entry {position} is not a git URL", position=position)
            raise InputError(message, "OPATLAS_VENDOR_REPOSITORIES")
        repositories.append(repository)
    return repositories
