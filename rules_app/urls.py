from django.urls import path

from rules_app.views import browse, dataflow, draft, history, playground

app_name = "rules"

urlpatterns = [
    path("rule-sets/", browse.rule_sets, name="sets"),
    path("rules/", browse.default_set, name="default"),
    path("rules/<slug:slug>/", browse.overview, name="overview"),
    path("rules/<slug:slug>/dataflow/", dataflow.dataflow_rules, name="dataflow"),
    path("rules/<slug:slug>/matrix/", browse.matrix, name="matrix"),
    path("rules/<slug:slug>/compare/", browse.compare, name="compare"),
    path("rules/<slug:slug>/playground/", playground.playground, name="playground"),
    path("rules/<slug:slug>/export/", browse.export, name="export"),
    path("rules/<slug:slug>/draft/", draft.draft, name="draft"),
    path("rules/<slug:slug>/history/", history.history, name="history"),
    path("rules/<slug:slug>/history/<int:number>/", history.revision, name="revision"),
    path("rules/<slug:slug>/history/<int:number>/revert/", history.revert, name="revert"),
    path("rules/<slug:slug>/history/<int:number>/restore/", history.restore, name="restore"),
]
