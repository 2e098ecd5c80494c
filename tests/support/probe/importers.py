import os
import signal

from dashboard.importing.importers import Importer, importers


class FatalImporter(Importer):
    """Kills its process in the middle of the import's transaction."""

    kind = label = description = "fatal"
    suffixes = ()

    def claims(self, file):
        return file.head == b"fatal"

    def parse_file(self, file, batch):
        return None

    def store(self, parsed, batch):
        os.kill(os.getpid(), signal.SIGKILL)


importers.add(FatalImporter())
