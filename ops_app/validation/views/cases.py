from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.accounts.access import signed_in_user
from dashboard.files.problems import InputError
from dashboard.ui.forms import posted
from ops_app.validation.forms.suites import CaseForm
from ops_app.validation.models import Result, Suite, SuiteCase
from ops_app.validation.suites import case_or_404, delete_case, find_case, save_case
from ops_app.validation.tasks.shrinking import start_shrinking

RESULTS_SHOWN = 15


def edit(request: HttpRequest, pk: int, case_key: str = "") -> HttpResponse:
    """A new case starts as a copy: of `?like=<name>`, or else of the suite's last."""
    suite = get_object_or_404(Suite, pk=pk)
    row = find_case(suite, case_key) if case_key else None
    is_gone = bool(case_key) and row is None
    if is_gone and request.method != "POST":
        raise Http404
    like = row or _case_to_copy(suite, request.GET.get("like", ""))
    initial = (like.cells if like else {}) | ({} if row else {"testcase_name": ""})
    form = CaseForm(posted(request), initial={} if is_gone else initial)
    if not row:
        del form.fields["version"]  # a new case can undo nothing
    if is_gone:
        form.add_error(None, _("Someone has deleted this case. Save again to add it back."))
    elif form.is_valid():
        try:
            save_case(suite, form.case, row)
            return redirect(suite)
        except InputError as error:
            form.refuse(error)
    results = Result.objects.filter(run__suite=suite, name=row.name if row else None).listed()
    context = {
        "suite": suite,
        "row": row,
        "is_gone": is_gone,
        "form": form,
        "results": results.select_related("run").order_by("-run_id")[:RESULTS_SHOWN],
    }
    return render(request, "validation/case.html", context)


def _case_to_copy(suite: Suite, name: str) -> SuiteCase | None:
    rows = {row.name: row for row in suite.all_cases()}
    return rows.get(name) or next(reversed(rows.values()), None)


@require_POST
def delete(request: HttpRequest, pk: int, case_key: str) -> HttpResponse:
    row = case_or_404(pk, case_key)
    delete_case(row)
    return redirect(row.suite)


@require_POST
def shrink(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    result = get_object_or_404(Result, run=pk, position=position)
    return redirect(start_shrinking(result, signed_in_user(request)))
