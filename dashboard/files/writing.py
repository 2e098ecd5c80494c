"""Output files that are written whole, or not at all."""

from pathlib import Path

from dashboard.files.problems import InputError


def write_whole(path: Path, data: bytes) -> None:
    """A full disk leaves an earlier file as it was."""
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must stay in place
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from error


def _replace(path: Path, data: bytes) -> None:
    from tempfile import TemporaryDirectory  # few runs write a file, and start-up is timed

    with TemporaryDirectory(dir=path.parent, prefix=".") as staging:
        staged = Path(staging, path.name)
        staged.write_bytes(data)
        if path.exists():
            staged.chmod(path.stat().st_mode)
        staged.replace(path)
