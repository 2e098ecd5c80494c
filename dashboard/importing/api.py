from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile

from dashboard.accounts.access import admins_only, signed_in_user
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated
from dashboard.importing.forms import AnswerForm, UploadForm
from dashboard.importing.importers import OnClash
from dashboard.importing.tasks import answer_import, start_import, start_vendor_import
from dashboard.jobs.models import Job
from dashboard.jobs.schemas import JobOut

router = Router(tags=["import"])


@router.post("/imports", response={202: JobOut})
def import_files(
    request: HttpRequest,
    uploads: File[list[UploadedFile]],
    release: Form[str] = "",
    make_default: Form[bool] = False,
    on_clash: Form[OnClash] = OnClash.ASK,
) -> Status[Job]:
    """The job's result has the form of `opatlas import --json`.

    `on_clash` says what to do where something stored has the same name. With "ask", that is left
    as it is, and the result's `questions` show what replacing it would change.
    """
    form = validated(UploadForm({"release": release, "make_default": make_default}, request.FILES))
    job = start_import(**form.cleaned_data, on_clash=on_clash, user=signed_in_user(request))
    return Status(202, job)


@router.post("/imports/{int:pk}/answer", response={202: JobOut})
def answer(request: HttpRequest, pk: int, on_clash: Form[OnClash]) -> Status[Job]:
    """Answers the `questions` of the import job `pk`, with no second upload.

    "replace" makes only the changes that were shown: if they differ by now, the new job asks again.
    """
    choice = validated(AnswerForm({"on_clash": on_clash})).cleaned_data["on_clash"]
    return Status(202, answer_import(pk, choice, signed_in_user(request)))


@router.post("/imports/vendor", response={202: JobOut}, auth=ApiAuth(admins_only))
def import_vendor_data(request: HttpRequest) -> Status[Job]:
    """Fetches the repositories that the server's settings list, as `opatlas import --vendor`."""
    return Status(202, start_vendor_import(signed_in_user(request)))
