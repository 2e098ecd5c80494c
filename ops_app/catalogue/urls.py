from django.urls import path

from ops_app.catalogue.views import (
    browsing,
    explaining,
    layers,
    operator,
    porting,
    releases,
    trace_porting,
)

app_name = "operators"

urlpatterns = [
    path("operators/", browsing.operator_list, name="list"),
    path("operators/op/<path:name>/", operator.operator_detail, name="detail"),
    path("operators/apis/", layers.api_list, name="apis"),
    path("operators/apis/<path:name>/", layers.api_detail, name="api"),
    path("operators/calls/", layers.call_list, name="calls"),
    path("operators/calls/<path:name>/", layers.call_detail, name="call"),
    path("operators/source/", operator.source, name="source"),
    path("operators/coverage/", browsing.coverage_maps, name="coverage"),
    path("operators/porting/", porting.porting, name="porting"),
    path("operators/explain/", explaining.explain, name="explain"),
    path("traces/<int:pk>/chip/", trace_porting.trace_on_chip, name="trace"),
    path("operators/diff/", releases.release_diff, name="diff"),
    path("operators/lint/", releases.lint, name="lint"),
    path("operators/releases/", releases.release_list, name="releases"),
    path("operators/releases/<int:pk>/pin/", releases.pin_release, name="pin-release"),
    path("operators/releases/<int:pk>/rename/", releases.rename_release, name="rename-release"),
    path("operators/releases/<int:pk>/remove-tree/", releases.remove_tree, name="remove-tree"),
    path("operators/releases/<int:pk>/delete/", releases.delete_release, name="delete-release"),
]
