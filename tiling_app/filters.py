import django_filters
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from dashboard.chips import chip_key, find_family
from tiling_app.engine.chips import Chip
from tiling_app.library import known_chips
from tiling_app.models import CostModel, ImportedChip


class ModelFilters(django_filters.FilterSet):
    q = django_filters.CharFilter(label=_("Search"), method="search")

    def search(self, models: QuerySet[CostModel], name: str, text: str) -> QuerySet[CostModel]:
        return models.filter(Q(name__icontains=text) | Q(operator__icontains=text))


class ChipFilters(django_filters.FilterSet):
    """Built-in chips have no rows, so it filters a list: use `chips`, not `qs`."""

    q = django_filters.CharFilter(label=_("Search"))

    class Meta:
        model = ImportedChip
        fields: list[str] = []

    @property
    def chips(self) -> list[Chip]:
        text = self.data.get("q", "")
        if (family := find_family(text)) and family.is_named(text):
            return [chip for chip in known_chips() if find_family(chip.name) == family]
        return [chip for chip in known_chips() if chip_key(text) in chip_key(chip.name)]


class StudyFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("subject", "icontains", label=_("Search"))
    model = django_filters.ModelChoiceFilter(
        "version__cost_model",
        label=_("Model"),
        queryset=CostModel.objects.all(),
        empty_label=_("Any"),
    )
