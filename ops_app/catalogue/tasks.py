from django.utils import timezone

from dashboard.jobs.kinds import chores
from ops_app.catalogue.models import OperatorList


def delete_expired_lists() -> None:
    OperatorList.objects.filter(expires_at__lt=timezone.now()).delete()


chores.add(delete_expired_lists)
