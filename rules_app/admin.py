from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.access import signed_in_user
from dashboard.names import normalise
from dashboard.ui.formats import moment
from rules_app import revisions
from rules_app.forms.rule_sets import NewRuleSetForm
from rules_app.models import RuleEntry, RuleSet
from rules_app.views import editing

Context = dict[str, Any] | None

APIS_LISTED = 120  # characters


@admin.register(RuleSet)
class RuleSetAdmin(admin.ModelAdmin[RuleSet]):
    list_display = ["name", "links"]
    search_fields = ["name"]
    actions = ["make_default"]

    def get_urls(self) -> list[URLPattern]:
        editors = {"merge": editing.merge_file, "dataflow": editing.edit_dataflow}
        view = self.admin_site.admin_view(self.editor_view)
        own = (
            path(f"<int:pk>/{name}/", view, {"editor": editor}, f"rules_app_ruleset_{name}")
            for name, editor in editors.items()
        )
        return [*own, *super().get_urls()]

    def editor_view(
        self, request: HttpRequest, pk: int, editor: Callable[[HttpRequest, RuleSet], HttpResponse]
    ) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return editor(request, get_object_or_404(RuleSet, pk=pk))

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Context = None
    ) -> HttpResponse:
        if (rule_set := self.get_object(request, object_id)) is None:
            raise Http404
        return redirect("rules:history", rule_set.slug)

    def get_form(
        self, request: HttpRequest, obj: RuleSet | None = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm[RuleSet]]:
        kwargs.setdefault("form", self.form if obj else NewRuleSetForm)
        return super().get_form(request, obj, change, **kwargs)

    def save_model(
        self, request: HttpRequest, obj: RuleSet, form: ModelForm[RuleSet], change: bool
    ) -> None:
        if change:
            obj.save(update_fields=["name"])
        else:
            original = form.cleaned_data["copy_of"]
            obj.pk = revisions.create_copy(obj.name, original, signed_in_user(request)).pk
            obj.refresh_from_db()

    @admin.display(description=_("Go to"))
    def links(self, rule_set: RuleSet) -> str:
        return format_html(
            '<a href="{}">{}</a> · <a href="{}">{}</a> · <a href="{}">{}</a>',
            reverse("admin:rules_app_ruleentry_changelist", query={"rule_set": rule_set.pk}),
            _("Entries"),
            reverse("admin:rules_app_ruleset_merge", args=[rule_set.pk]),
            _("Merge a newer file"),
            reverse("rules:history", args=[rule_set.slug]),
            _("History"),
        )

    @admin.action(description=_("Make the default rule set"), permissions=["change"])
    def make_default(
        self, request: HttpRequest, queryset: QuerySet[RuleSet]
    ) -> HttpResponse | None:
        if len(queryset) > 1:
            self.message_user(request, _("Select just one rule set."), messages.ERROR)
            return None
        revisions.make_default(rule_set := queryset[0])
        self.message_user(request, _("%(name)s is now the default.") % {"name": rule_set})
        return redirect(rule_set)


@admin.register(RuleEntry)
class RuleEntryAdmin(admin.ModelAdmin[RuleEntry]):
    """An entry's row only mirrors a revision, so the views that write are `views.editing`."""

    list_display = ["label", "torch", "parent", "apis", "rule_set", "last_change"]
    list_filter = ["rule_set"]
    list_select_related = ["rule_set", "changed_in"]
    search_fields = ["search_text"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[RuleEntry]:
        return (
            super()
            .get_queryset(request)
            .defer("changed_in__content", "changed_in__upstream", "changed_in__dataflow")
        )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[RuleEntry], search_term: str
    ) -> tuple[QuerySet[RuleEntry], bool]:
        return queryset.filter(search_text__contains=normalise(search_term)), False

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Context = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if slug := request.GET.get("set"):
            return editing.edit_entry(request, get_object_or_404(RuleSet, slug=slug), None)
        filters = QueryDict(request.GET.get("_changelist_filters", ""))
        listed = (each for each in RuleSet.objects.all() if str(each.pk) in filters.values())
        if (rule_set := next(listed, None) or RuleSet.objects.default()) is None:
            return redirect("admin:rules_app_ruleset_add")
        return redirect(f"{request.path}?set={rule_set.slug}")

    def change_view(
        self,
        request: HttpRequest,
        object_id: str,
        form_url: str = "",
        extra_context: Context = None,
    ) -> HttpResponse:
        if "rule_set" in request.POST and self.get_object(request, object_id) is None:
            if not self.has_add_permission(request):
                raise PermissionDenied
            rule_set = get_object_or_404(RuleSet, slug=request.POST["rule_set"])
            return editing.edit_entry(request, rule_set, None)  # it was deleted under its editor
        row = self._row(request, object_id)
        return editing.edit_entry(request, row.rule_set, row.pk)

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Context = None
    ) -> HttpResponse:
        row = self._row(request, object_id)
        return editing.delete_entry(request, row.rule_set, row.pk)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Context = None
    ) -> HttpResponse:
        return redirect("rules:history", self._row(request, object_id).rule_set.slug)

    def _row(self, request: HttpRequest, object_id: str) -> RuleEntry:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return row

    @admin.display(description=_("Entry"))
    def label(self, row: RuleEntry) -> str:
        return row.value.label

    @admin.display(description="torch")
    def torch(self, row: RuleEntry) -> str:
        return ", ".join(row.value.torch)

    @admin.display(description=_("Inherits from"))
    def parent(self, row: RuleEntry) -> str:
        return ", ".join(f"#{unique_id}" for unique_id in row.value.parent_ids)

    @admin.display(description=_("Fused APIs"))
    def apis(self, row: RuleEntry) -> str:
        names = (change.api.rpartition(".")[2] for change in row.value.changes)
        return Truncator(", ".join(names)).chars(APIS_LISTED)

    @admin.display(description=_("Last change"), ordering="changed_in")
    def last_change(self, row: RuleEntry) -> str:
        return format_html("{}, {}", row.changed_in.byline, moment(row.changed_in.created_at))
