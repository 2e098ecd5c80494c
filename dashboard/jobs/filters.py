import django_filters
from django.utils.translation import gettext_lazy as _

from dashboard.jobs.kinds import job_kinds
from dashboard.jobs.models import Job


class JobFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("title", "icontains", label=_("Search"))
    state = django_filters.ChoiceFilter(choices=Job.State.choices, empty_label=_("Any"))
    kind = django_filters.ChoiceFilter(
        choices=lambda: [(kind.name, kind.label) for kind in job_kinds], empty_label=_("Any")
    )
