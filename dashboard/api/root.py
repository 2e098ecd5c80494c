from http import HTTPStatus
from importlib import import_module

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.module_loading import module_has_submodule
from django.utils.translation import gettext as _
from ninja import Swagger
from ninja.errors import HttpError, ValidationError

from dashboard import FEATURE_APPS, errors
from dashboard.api.auth import ApiAuth
from dashboard.api.parsing import StrictParser
from dashboard.api.spec import ApiWithErrorForm
from dashboard.files.problems import Problem

api = ApiWithErrorForm(
    title="OpAtlas",
    version="1",
    description="Make a token on your account page, and send it as `Authorization: Bearer`. "
    "Lists take `limit` and `offset`, and give `items` and `count`. "
    "Slow work answers 202, with a job to poll.",
    urls_namespace="api",
    auth=ApiAuth(),
    parser=StrictParser(),
    docs=Swagger({"validatorUrl": None}),  # the default validator is another host
    docs_decorator=login_required,
)

api.add_router("", "dashboard.api.overview.router")
for app in ("dashboard.accounts", "dashboard.importing", "dashboard.jobs", *FEATURE_APPS):
    if module_has_submodule(import_module(app), "api"):
        api.add_router("", f"{app}.api.router")

api.exception_handler(Http404)(errors.not_found)
api.exception_handler(PermissionDenied)(errors.forbidden)


@api.exception_handler(HttpError)
def refused(request: HttpRequest, error: HttpError) -> HttpResponse:
    causes = [Problem(str(error.__cause__))] if error.__cause__ else []
    return errors.error_response(request, error.status_code, error.message, causes)


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = [Problem(f"{'.'.join(map(str, e['loc']))}: {e['msg']}") for e in error.errors]
    message = _("This input cannot be used.")
    return errors.error_response(request, HTTPStatus.UNPROCESSABLE_ENTITY, message, problems)
