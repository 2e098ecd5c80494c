import pytest

from cpp_eval import program
from cpp_eval.host import Library
from cpp_eval.language.names import find_path
from cpp_eval.preprocessing.sources import SourceTree, source_of
from cpp_eval.values import AUTO, Unset, call
from dashboard.files.problems import InputError

LIBRARY = Library(headers=("provided/",))


@LIBRARY.function("out", rest=AUTO)
def _out(run, *values):
    run.emitted += values


def _run(run):
    call(run, find_path(run.globals, ("run",)), ())
    assert not any(isinstance(value, Unset) for value in run.emitted)
    return run.emitted


def _outputs(source, tree=None):
    return program.evaluate(source, LIBRARY, _run, tree)


@pytest.fixture
def outputs():
    """What `void run() { body }` passes to `out`, after the declarations in `before`."""

    def evaluate(body, before=""):
        before = before if isinstance(before, bytes) else before.encode()
        return _outputs(source_of(b"%s\nvoid run() { %s }" % (before, body.encode()), "a.cpp"))

    return evaluate


@pytest.fixture
def refusal(outputs):
    def problem(body, before=""):
        with pytest.raises(InputError) as raised:
            outputs(body, before)
        return raised.value.problems[0]

    return problem


@pytest.fixture
def tree_outputs(tmp_path):
    """Writes files below tree/, and runs its src/main.cpp."""

    def evaluate(files):
        for name, content in files.items():
            path = tmp_path / "tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        tree = SourceTree(tmp_path / "tree")
        return _outputs(tree.read(tree.root / "src/main.cpp"), tree)

    return evaluate
