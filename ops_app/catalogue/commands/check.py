import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, json_option
from dashboard.cli.output import print_json, print_problems, print_table, progress_bar
from dashboard.dtypes import dtype_label
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import read_text
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import Source, chosen_source, path_option, release_option
from ops_app.catalogue.engine.judging import Judge, unanswered
from ops_app.catalogue.engine.layers import Subject, is_api_name, is_call_name
from ops_app.catalogue.engine.names import rank_names
from ops_app.catalogue.engine.questions import MAX_QUESTIONS_BYTES, Question, read_questions
from ops_app.catalogue.engine.support import Answer, known_chip

COLOURS = {"yes": "green", "no": "red", "unknown": "yellow"}
PLACES = {"ai_core": "AI Core", "ai_cpu": "AI CPU", "cpu": "host CPU", None: ""}
SUGGESTIONS = 3


@click.command()
@click.argument("name", required=False)
@click.argument("dtypes", nargs=-1)
@click.option("--chip", metavar="NAME", help="Such as ascend910b, 950 or A3.")
@click.option("--file", type=EXISTING_FILE, help="Questions, as one line of JSON each.")
@click.option("--torch", metavar="VERSION", help="For PyTorch calls, if not the newest.")
@release_option
@path_option
@json_option
def check(
    name: str | None,
    dtypes: tuple[str, ...],
    chip: str | None,
    file: Path | None,
    torch: str | None,
    release: str,
    paths: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Say whether NAME takes DTYPES on a chip: yes, no or unknown.

    NAME is a PyTorch call, an aclnn API or an operator: torch.mm, aclnnMm or MatMulV3. Name each
    parameter, as in x=bf16 gamma=fp32, or give bare dtypes in their order. A line of --file is
    {"name": ..., "chip": ..., "dtypes": {PARAMETER: DTYPE}}. Exits with 1 unless all are yes.
    """
    if file and not (name or chip):
        questions = read_questions(read_text(file, MAX_QUESTIONS_BYTES), str(file))
        source = chosen_source(paths, release, {each.name for each in questions})
        answers = _answer_all(source, _judge(source, torch), questions, str(file))
    elif name and chip and not file:
        source = chosen_source(paths, release, [name])
        judge, subject = _judge(source, torch), _find(source, name)
        chip = known_chip(chip, source.index.chips)
        answers = [judge.answer(subject, chip, judge.parse_dtypes(subject, chip, dtypes))]
    else:
        raise click.UsageError("give NAME and --chip, or else --file")
    if as_json:
        for answer in answers:
            print_json({"release": source.release} | in_english(answer))
    elif file:
        _print_answers(questions, answers)
    else:
        _print_answer(answers[0], source.release)
    is_open = any(each.verdict == "unknown" and each.kind != "operator" for each in answers)
    if is_open or source.layers.is_starter:
        print_problems(map(Problem, source.layers.missing), "note")
    if any(each.verdict != "yes" for each in answers):
        sys.exit(FINDINGS)


def _judge(source: Source, torch: str | None) -> Judge:
    if torch:
        source.layers.pytorch.check_version(torch)
    return Judge(source.layers, torch)


def _find(source: Source, name: str) -> Subject:
    if subject := source.layers.find(name):
        return subject
    if is_api_name(name) or is_call_name(name):
        alike = [each.name for each in source.layers.search(name)]
        what, advice = "API or call", "".join(f"\n{each}" for each in source.layers.missing)
    else:
        what, alike, advice = "operator", [], ""
    listed = ", ".join((alike or rank_names(name, source.index.keys))[:SUGGESTIONS])
    raise InputError(f"there is no {what} {name}" + f"; is it {listed}?" * bool(listed) + advice)


def _answer_all(source: Source, judge: Judge, questions: list[Question], file: str) -> list[Answer]:
    chips = _known_chips(questions, source.index.chips, file)
    answers, problems = [], []
    with progress_bar() as progress:
        for done, (line, name, chip, dtypes) in enumerate(questions):
            progress(done, len(questions), name)
            try:
                answers.append(judge.answer(name, chips[chip], dtypes))
            except InputError as error:  # another release may have that parameter
                problems.append(Problem(error.phrase, file, line))
                answers.append(unanswered(name, chips[chip], error.phrase))
    print_problems(problems, "warning")
    return answers


def _known_chips(questions: Iterable[Question], declared: list[str], file: str) -> dict[str, str]:
    chips = {}
    for each in questions:
        if each.chip not in chips:
            try:
                chips[each.chip] = known_chip(each.chip, declared)
            except InputError as error:
                raise InputError(error.phrase, file, each.line) from error
    return chips


def _print_answers(questions: list[Question], answers: list[Answer]) -> None:
    for question, answer in zip(questions, answers, strict=True):
        dtypes = (f"{name}={dtype_label(dtype)}" for name, dtype in question.dtypes.items())
        verdict = click.style(f"{answer.verdict:8}", COLOURS[answer.verdict])
        why = answer.reason.message if answer.reason else ""
        remark = PLACES[answer.runs_on] if answer.verdict == "yes" else why
        asked = " ".join((answer.operator, *dtypes, "on", answer.chip))
        click.echo(f"{verdict} {asked}: {remark}".removesuffix(": "))
    counts = Counter(each.verdict for each in answers)
    click.echo(f"Yes: {counts['yes']}. No: {counts['no']}. Unknown: {counts['unknown']}.")


def _print_answer(answer: Answer, release: str | None) -> None:
    basis = f" ({answer.basis})" if answer.basis else ""
    headline = f"{answer.operator} on {answer.chip}: {answer.verdict}{basis}"
    click.secho(headline, fg=COLOURS[answer.verdict], bold=True)
    if answer.runs_on and answer.verdict == "yes":
        click.echo(f"  Runs on: {PLACES[answer.runs_on]}")
    if release:
        click.echo(f"  Release: {release}")
    for evidence in answer.evidence:
        file = f"{evidence.tree}/{evidence.file}".lstrip("/")
        is_of_another = evidence.name != answer.operator and evidence.basis != "kernel"
        message = f"{evidence.name}: " * is_of_another + str(evidence.message)
        click.echo(f"  {Problem(message, file, evidence.line)}")
    casts = ["; ".join(map(str, casting.casts)) for casting in answer.nearest]
    if answer.nearest and answer.nearest[0].column:
        pairs = zip(answer.nearest, casts, strict=True)
        rows = ((casting.column, text, casting.signature) for casting, text in pairs)
        print_table(["Column", "Casts", "Signature"], rows, "\nNearest signatures")
    else:
        for text in casts:
            click.echo(f"  Nearest that it accepts: {text}")
