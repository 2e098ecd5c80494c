"""Fills in the admin's entry form as a browser would."""

from rules_app.models import RuleSet
from tests.rules_app.rule_files import patterns_for


def head(slug="team"):
    return RuleSet.objects.get(slug=slug).head


def stored_patterns(cann, slug="team"):
    return patterns_for(head(slug).rulebook, cann)


def entry_url(position, action="change"):
    return f"/admin/rules_app/ruleentry/{head().entry_keys()[position]}/{action}/"


class Editor:
    def __init__(self, client, url):
        self.client, self.url = client, url
        self.read(client.get(url))

    def read(self, response):
        self.form = form = response.context["form"]
        forms = (form, form.rows.management_form, *form.rows)
        values = {field.html_name: field.value() for each in forms for field in each}
        self.data = {name: value for name, value in values.items() if value is not None}

    def row(self, api, **fields):
        """Changes the row of that API, or adds one."""
        names = [self.data[f"changes-{at}-api"] for at in range(len(self.form.rows))]
        if api in names:
            at = names.index(api)
        else:
            at = int(self.data["changes-TOTAL_FORMS"])
            self.data["changes-TOTAL_FORMS"] = at + 1
            fields = {"verb": "add", "section": "aten", "api": api} | fields
        self.data |= {f"changes-{at}-{name}": value for name, value in fields.items()}
        return self

    def preview(self, **fields):
        return self.client.post(self.url, self.data | fields | {"_preview": 1})

    def save(self, **fields):
        response = self.client.post(self.url, self.data | fields | {"_save": 1})
        if response.status_code == 200:
            self.read(response)
        return response
