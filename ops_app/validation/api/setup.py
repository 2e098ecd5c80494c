from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from dashboard.accounts.access import admins_only
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated
from ops_app.validation.api.schemas import ChannelIn, ChannelOut, SetupOut
from ops_app.validation.engine.kernels import kernel_names
from ops_app.validation.forms.channels import ChannelForm
from ops_app.validation.models import Channel, Command, GoldenTree, ReferenceFunction

router = Router()
admins = ApiAuth(admins_only)


@router.get("/setup", response=SetupOut)
def get_setup(request: HttpRequest) -> dict[str, object]:
    """Golden scripts and commands are registered only on the server, by command."""
    return {
        "kernels": kernel_names(),
        "goldens": GoldenTree.objects.all(),
        "references": ReferenceFunction.objects.all(),
        "commands": Command.objects.all(),
    }


@router.get("/channels", response=list[ChannelOut], auth=admins)
@paginate
def list_channels(request: HttpRequest) -> QuerySet[Channel]:
    return Channel.objects.all()


@router.post("/channels", response={201: ChannelOut}, auth=admins)
def add_channel(request: HttpRequest, body: ChannelIn) -> Status[Channel]:
    """The target is an email address or a webhook's URL."""
    return Status(201, validated(ChannelForm(body.dict())).save())


@router.delete("/channels/{int:pk}", response={204: None}, auth=admins)
def delete_channel(request: HttpRequest, pk: int) -> None:
    get_object_or_404(Channel, pk=pk).delete()
