from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Audience, Policy, admins_only
from dashboard.jobs.models import Job, Process
from dashboard.ui.forms import posted
from ops_app.validation.engine.kernels import kernel_names
from ops_app.validation.forms.channels import ChannelForm
from ops_app.validation.models import Channel, Command, GoldenTree, ReferenceFunction
from ops_app.validation.tasks.notices import NoticeJob

NOTICES_SHOWN = 8


@Policy(write=Audience.ADMINS)
def overview(request: HttpRequest) -> HttpResponse:
    form = ChannelForm(posted(request))
    if form.is_valid():
        form.save()
        return redirect("validation:setup")
    context = {
        "form": form,
        "kernels": kernel_names(),
        "trees": GoldenTree.objects.annotate(operators=Count("scripts")),
        "functions": ReferenceFunction.objects.all(),
        "commands": Command.objects.all(),
        "served_queues": Process.objects.served_queues(),
        "channels": Channel.objects.select_related("suite"),
        "notices": Job.objects.listed().filter(kind=NoticeJob.name)[:NOTICES_SHOWN],
    }
    return render(request, "validation/setup.html", context)


@admins_only
@require_POST
def delete_channel(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Channel, pk=pk).delete()
    return redirect("validation:setup")
