import django_filters
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from tiling_app.models import CostModel


class ModelFilters(django_filters.FilterSet):
    q = django_filters.CharFilter(label=_("Search"), method="search")

    def search(self, models: QuerySet[CostModel], name: str, text: str) -> QuerySet[CostModel]:
        return models.filter(Q(name__icontains=text) | Q(operator__icontains=text))


class StudyFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("subject", "icontains", label=_("Search"))
    model = django_filters.ModelChoiceFilter(
        "version__cost_model",
        label=_("Model"),
        queryset=CostModel.objects.all(),
        empty_label=_("Any"),
    )
