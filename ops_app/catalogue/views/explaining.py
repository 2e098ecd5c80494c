"""From a device's error to what to do. The form posts the log; the answer itself is a URL."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboard.accounts.access import public_query
from dashboard.ui.forms import posted
from ops_app.catalogue.explaining import explain_log, explanation_url
from ops_app.catalogue.forms import LogForm


@public_query
def explain(request: HttpRequest) -> HttpResponse:
    form = LogForm(posted(request) or (request.GET if "log" in request.GET else None))
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        release_name = request.GET.get("release", "")
        if request.method == "POST":
            return redirect(explanation_url(form.errors_found, release_name))
        release, explanations, missing = explain_log(form.errors_found, release_name)
        context |= {"release": release, "explanations": explanations, "missing": missing}
    return render(request, "operators/explain.html", context)
