"""Evaluates the API files of a checkout, one at a time or all."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from cpp_eval.preprocessing.sources import SourceTree
from cpp_eval.symbolic.project import Project
from dashboard.progress import Progress
from ops_app.catalogue.engine.aclnn import reading
from ops_app.catalogue.engine.aclnn.opbase import Opbase
from ops_app.catalogue.engine.aclnn.values import ApiFile


class ApiReader:
    def __init__(self, root: Path) -> None:
        self._checkout = reading.Checkout(root)
        self.api_files = self._checkout.api_files

    @cached_property
    def _project(self) -> Project:
        checkout = self._checkout
        return Project(SourceTree(checkout.root), checkout.index, Opbase(), reading._may_use)

    def read(self, file: str) -> ApiFile:
        return reading.read_file(self._project, file, self.api_files[file])

    def read_all(self, earlier: Iterable[ApiFile], progress: Progress) -> list[ApiFile]:
        return reading.read_apis(self._checkout.root, earlier, progress)
