"""One operator's page, and the text of the files behind it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dashboard.accounts.access import preferred_chip, public_read
from dashboard.chips import chip_choices, soc_name
from ops_app.catalogue.engine.catalogue import AICPU
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.profiles import users_of
from ops_app.catalogue.explorer import Explorer
from ops_app.catalogue.forms import asked_dtypes
from ops_app.catalogue.links import url_with
from ops_app.catalogue.releases import find_operator, find_text, kernel_users, layers_of
from ops_app.catalogue.views.scope import Scope, in_release

LEXERS = {"md": "markdown", "yaml": "yaml"}


@public_read
@require_safe
def operator_detail(request: HttpRequest, name: str) -> HttpResponse:
    release_name = request.GET.get("release", "")
    found = find_operator(name, release_name)
    if not found:
        return redirect(url_with("list", release=release_name, q=name))
    chip = soc_name(preferred_chip(request))
    number = request.GET.get("definition", "")
    layers, dtypes = layers_of(found.release), asked_dtypes(request.GET)
    explorer = Explorer.of(
        Judge(layers), found.entry, "" if chip == AICPU else chip, number, dtypes
    )
    users = users_of(layers, found.entry, kernel_users(found.release))
    definition = explorer.definition
    files = found.release.files.select_related("source", "readme").defer("packed")
    context = {
        "scope": Scope(found.release, found.releases),
        "entry": found.entry,
        "explorer": explorer,
        "definition": definition,
        "layers": layers,
        "grid": explorer.grid(request.GET.get("parameter", "")),
        "calls": [each for each in users if each.kind == "call"],
        "apis": [each for each in users if each.kind == "api"],
        "chips": chip_choices([*explorer.answers]),
        "file": files.filter(tree=definition.tree, path=definition.operator.file).first(),
    }
    return render(request, "operators/detail.html", context)


@public_read
@require_safe
@in_release
def source(request: HttpRequest, scope: Scope) -> HttpResponse:
    tree, path = request.GET.get("tree", ""), request.GET.get("file", "")
    text = find_text(scope.release, tree, path)
    if text is None:
        raise Http404
    lexer = LEXERS.get(path.rpartition(".")[2], "cpp")
    context = {"scope": scope, "tree": tree, "path": path, "text": text, "lexer": lexer}
    return render(request, "operators/source.html", context)
