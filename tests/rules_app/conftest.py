import pytest

from rules_app.models import RuleSet
from tests.rules_app.rule_files import RULES


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="rules.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write_file


@pytest.fixture
def team(imported, write):
    """The rule set "team", imported from RULES."""
    imported(write(RULES, "team.yaml"))
    return RuleSet.objects.get(slug="team")
