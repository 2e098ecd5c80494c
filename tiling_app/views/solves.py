from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dashboard.ui.forms import showing_errors
from tiling_app.charts.solves import buffer_chart, landscape_chart, pipe_chart
from tiling_app.engine.solution import Solution
from tiling_app.engine.studies.answers import GROWTHS
from tiling_app.forms import SolveForm, TilingForm, grouped
from tiling_app.models import Solve
from tiling_app.studies import landscape_of, try_tiling, with_context
from tiling_app.tables import SolveTable
from tiling_app.views.shared import study_list


def solve_list(request: HttpRequest) -> HttpResponse:
    return study_list(request, Solve.objects.all(), SolveTable, _("Tiling results"), "results")


@require_safe
def solve_detail(request: HttpRequest, pk: int) -> HttpResponse:
    solve = get_object_or_404(with_context(Solve.objects.all()), pk=pk)
    form = SolveForm(solve.version, initial=SolveForm.like(solve, solve.shape))
    context = {"study": solve, "version": solve.version, "form": form}
    if solve.job.succeeded:
        explanation = solve.explanation
        solution = explanation.solution
        context |= {"explanation": explanation, "solution": solution, "growths": GROWTHS}
        context |= _comparison(request, solve, solution)
        if solution.tiling:
            context |= _charts(request, solve, solution)
    return render(request, "tiling/solve.html", context)


def _charts(request: HttpRequest, solve: Solve, solution: Solution) -> dict[str, object]:
    view = landscape_of(solve, request.GET.get("x", ""), request.GET.get("y", ""))
    return {
        "pipe_chart": pipe_chart(solution),
        "buffer_chart": buffer_chart(solution),
        "landscape": view,
        "landscape_chart": landscape_chart(view, solution),
    }


def _comparison(request: HttpRequest, solve: Solve, solution: Solution) -> dict[str, object]:
    is_asked = any(key.startswith("tile.") for key in request.GET)
    initial = grouped("tile", solution.tiling)
    form = TilingForm(solve.version.model, request.GET if is_asked else None, initial=initial)
    yours = None
    if form.is_valid():
        with showing_errors(form):
            yours = try_tiling(solve, form.filled("tile"))
    return {"tiling_form": form, "yours": yours}
