import os
import time

from dashboard.storage import delete_abandoned_scratch, scratch_folder


def test_only_what_a_killed_process_left_is_deleted(settings, tmp_path_factory):
    settings.FILE_UPLOAD_TEMP_DIR = temporary = tmp_path_factory.mktemp("tmp")
    (temporary / "abandoned/scratch").mkdir(parents=True)
    (temporary / "abandoned.upload").touch()
    with scratch_folder() as in_use:
        for path in temporary.iterdir():
            os.utime(path, (time.time() - 10**6,) * 2)
        (temporary / "arriving.upload").touch()
        delete_abandoned_scratch()
        assert set(temporary.iterdir()) == {in_use.parent, temporary / "arriving.upload"}
