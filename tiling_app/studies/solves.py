from collections.abc import Mapping

import msgspec
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.progress import Progress
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, axis_name, complete_shape
from tiling_app.engine.model import assignments
from tiling_app.engine.solution import Evaluation
from tiling_app.engine.studies.answers import Explanation, Landscape
from tiling_app.library import known_chips
from tiling_app.models import Solve
from tiling_app.studies.launching import Target, as_text, launch
from tiling_app.studies.rows import require_result


class SolveJob(JobKind[Explanation]):
    name = "tiling.solve"
    label = _("Tiling")

    def run(self, job: Job, progress: Progress) -> Explanation:
        from tiling_app.engine.studies.what_if import explain

        solve = Solve.objects.get(job=job)
        model = solve.version.model
        return explain(model, solve.shape, solve.limits, known_chips(), solve.time_limit, progress)

    def save(self, job: Job, result: Explanation) -> None:
        Solve.objects.filter(job=job).update(
            result=as_text(result),
            status=result.solution.status,
            cost=result.solution.cost,
        )


def start_solve(target: Target, shape: Mapping[str, int], user: User) -> Solve:
    from tiling_app.engine.ranges import search_ranges

    model = target.version.model
    whole = complete_shape(model, shape, target.limits)
    search_ranges(model, whole)  # refuses a bound that this shape makes impossible
    given = {axis_name(model.shape, name): size for name, size in shape.items()}
    solve = Solve(**vars(target), shape=given, subject=assignments(whole))
    return launch(solve, SolveJob, user, LONG if target.time_limit > DEFAULT_TIME_LIMIT else SHORT)


def explanation_of(solve: Solve) -> Explanation:
    require_result(solve)
    return msgspec.json.decode(solve.result, type=Explanation)


def landscape_of(solve: Solve, x: str, y: str) -> Landscape:
    from tiling_app.engine.studies.landscape import landscape

    return landscape(solve.version.model, explanation_of(solve).solution, x, y)


def try_tiling(solve: Solve, tiling: Mapping[str, int]) -> Evaluation:
    from tiling_app.engine.evaluation import evaluate

    return evaluate(solve.version.model, solve.shape, solve.limits, tiling)
