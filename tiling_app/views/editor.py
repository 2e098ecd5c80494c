from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.accounts.access import any_role, engineers_only, signed_in_user
from dashboard.files.problems import InputError
from dashboard.ui.forms import is_id, posted, showing_errors
from tiling_app import library
from tiling_app.engine.studies.outline import outline
from tiling_app.forms import EditorForm
from tiling_app.models import CostModel
from tiling_app.views.shared import asked_version, page_with_form

FIRST_TEXT = """\
name: My kernel
operator: Add # optional: the operator's page then links here
shape: [rows, columns]
coefficients: # what calibration may fit
  setup: 120
  per_byte: 0.02
tiles:
  tile_rows: {within: rows}
  tile_columns: {within: columns, align: 16}
terms:
  count: ceil(rows / tile_rows) * ceil(columns / tile_columns)
  bytes: 2 * tile_rows * tile_columns
buffers: # each at most the chip's limit of that name
  UB: 6 * bytes
constraints:
  - tile_rows <= 4095
pipes: # the cost is the largest of these
  AIV_MTE2: count * 2 * (setup + per_byte * bytes)
  AIV_VEC: count * (20 + bytes / 256)
"""


def _verdict(text: str) -> dict[str, object]:
    try:
        return {"outline": outline(library.check_typed(text))}
    except InputError as error:
        return {"problems": error.problems}


@engineers_only
@page_with_form
def edit_model(request: HttpRequest, pk: str = "") -> HttpResponse:
    if is_id(pk) and request.method == "POST" and not CostModel.objects.filter(pk=pk).exists():
        pk = ""  # it was deleted during the edit, so the text makes a new model
    version = asked_version(request, pk) if pk else None
    initial = {"text": version.yaml, "latest": version.number} if version else {"text": FIRST_TEXT}
    if version and version.cost_model.built_in:
        initial = {"text": library.as_own_copy(version.yaml)}
        version = None
    form, base = EditorForm(posted(request), initial=initial), version
    if form.is_valid():
        typed, user = form.cleaned_data, signed_in_user(request)
        if version and typed["latest"]:
            base = library.find_version(version.cost_model_id, typed["latest"])
        with showing_errors(form):
            return redirect(library.save_typed(typed["text"], typed["note"], user, base))
    context: dict[str, object] = {"version": version, "base": base, "form": form}
    context |= _verdict(form["text"].value() or "")
    return render(request, "tiling/editor.html", context)


@any_role
@require_POST
def check_model(request: HttpRequest) -> HttpResponse:
    return render(request, "tiling/editor_verdict.html", _verdict(request.POST.get("text", "")))
