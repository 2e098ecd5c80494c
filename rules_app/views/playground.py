from django.http import HttpRequest, HttpResponse
from django.utils.http import urlencode
from django_htmx.http import replace_url

from dashboard.accounts.access import public_query
from dashboard.ui.forms import showing_errors
from rules_app.forms.queries import PlaygroundForm
from rules_app.selection import Picker, find_revision
from rules_app.views.frame import render_page

MAX_URL_LENGTH = 4000  # servers refuse longer ones, so longer input gets no link
EXAMPLE_RULES = 3


@public_query
def playground(request: HttpRequest, slug: str) -> HttpResponse:
    from rules_app.engine import playground as engine  # it loads NumPy

    revision = find_revision(slug)
    query = (request.POST or request.GET).dict()
    picker = Picker.of(revision.rulebook, query)
    rules = in_effect.rules if (in_effect := picker.in_effect) else []
    aten = [rule for rule in rules if rule.section == "aten"]
    query.setdefault("operators", engine.example_run(aten[-EXAMPLE_RULES:]))
    form = PlaygroundForm(query)
    form.is_valid()
    operators = []
    with showing_errors(form, "operators"):
        operators = engine.read_operators(form.cleaned_data.get("operators", ""), rules)
    hits = engine.find_hits(operators, form.with_own_rule(rules))

    response = render_page(
        request,
        "rules/playground.html",
        revision,
        picker=picker,
        form=form,
        hits=hits,
        operators=list(zip(operators, engine.hits_by_operator(hits, len(operators)), strict=True)),
    )
    url = f"{request.path}?{urlencode(picker.pair._asdict() | form.cleaned_data)}"
    return replace_url(response, url if len(url) <= MAX_URL_LENGTH else request.path)
