import django_filters
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from rules_app.models import Revision


class RuleSetFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("rule_set__name", "icontains", label=_("Name"))


class RevisionFilters(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label=_("Author, entry or comment"))
    action = django_filters.ChoiceFilter(
        choices=Revision.Action.choices, label=_("Change"), empty_label=_("Any")
    )

    def search(self, revisions: QuerySet[Revision], name: str, text: str) -> QuerySet[Revision]:
        return revisions.filter(
            Q(author__icontains=text) | Q(subject__icontains=text) | Q(comment__icontains=text)
        )
