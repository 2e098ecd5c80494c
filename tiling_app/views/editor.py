from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.accounts.access import any_role, engineers_only, signed_in_user
from dashboard.files.problems import InputError
from dashboard.ui.forms import posted, showing_errors
from tiling_app import library
from tiling_app.engine.studies.outline import outline
from tiling_app.forms.editor import EditorForm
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
        return {"outline": outline(library.typed_draft(text).model)}
    except InputError as error:
        return {"problems": error.problems}


@engineers_only
@page_with_form
def edit_model(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    version = None if pk is None else asked_version(request, pk)
    initial = {
        "text": version.yaml if version else FIRST_TEXT,
        "latest": version and version.cost_model.latest_number,
    }
    form = EditorForm(posted(request), initial=initial)
    if form.is_valid():
        typed = form.cleaned_data
        seen = None if pk is None else library.find_version(pk, typed["latest"])
        with showing_errors(form):
            user = signed_in_user(request)
            return redirect(library.save_typed(typed["text"], typed["note"], user, seen))
    context = {"version": version, "form": form, **_verdict(form["text"].value() or "")}
    return render(request, "tiling/editor.html", context)


@any_role
@require_POST
def check_model(request: HttpRequest) -> HttpResponse:
    return render(request, "tiling/editor_verdict.html", _verdict(request.POST.get("text", "")))
