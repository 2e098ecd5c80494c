from functools import cache
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime"})


def validate_cron(expression: str) -> None:
    try:
        first = next(CronSim(expression, timezone.now()), None)
    except CronSimError as error:
        raise ValidationError(_("This is no cron expression: %s.") % error) from error
    if first is None:
        raise ValidationError(_("No date matches this cron expression."))


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(_("This is no time zone. Asia/Shanghai and UTC are."))
