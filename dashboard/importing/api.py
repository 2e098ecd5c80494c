from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import validated
from dashboard.importing.forms import UploadForm
from dashboard.importing.tasks import start_import
from dashboard.jobs.models import Job
from dashboard.jobs.schemas import JobOut

router = Router(tags=["import"])


@router.post("/imports", response={202: JobOut})
def import_files(
    request: HttpRequest, uploads: File[list[UploadedFile]], release: Form[str] = ""
) -> Status[Job]:
    """The job's result has the form of `opatlas import --json`."""
    form = validated(UploadForm(request.POST, request.FILES))
    return Status(202, start_import(**form.cleaned_data, user=signed_in_user(request)))
