import click

from dashboard.cli.output import abridged, print_problems, print_table
from dashboard.files.problems import Problem


def test_a_file_s_control_characters_do_not_reach_the_terminal(capsys):
    name = "Mat\x1b[2J\x9bMul\x07 矩阵"
    with click.Context(click.Command("any"), color=True):  # or click strips some by itself
        print_table(["Kernel"], [[name]])
        print_problems([Problem("is empty", name)])
    out, err = capsys.readouterr()
    assert "Mat[2JMul 矩阵" in out
    assert err == "error: Mat[2JMul 矩阵: is empty\n"


def test_a_long_list_is_abridged():
    assert abridged(["a", "b"], 2) == "a, b"
    assert abridged(["a", "b", "c"], 2) == "a, b and 1 more"
