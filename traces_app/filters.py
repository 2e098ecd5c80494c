import django_filters
from django.utils.translation import gettext_lazy as _


class TraceFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search"))
