from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from ops_app.validation.views import cases, runs, schedules, setup, suites, traces

app_name = "validation"

suite_patterns = [
    path("", suites.suite_detail, name="suite"),
    path("edit/", suites.edit_suite, name="edit-suite"),
    path("delete/", suites.delete, name="delete-suite"),
    path("cases.csv", suites.export, name="export"),
    path("history/", suites.suite_history, name="history"),
    path("run/", runs.start, name="start"),
    path("data/", suites.prepare_data, name="prepare-data"),
    path("schedule/", schedules.add, name="add-schedule"),
    path("cases/new/", cases.edit, name="add-case"),
    path("cases/<str:case_key>/", cases.edit, name="case"),
    path("cases/<str:case_key>/delete/", cases.delete, name="delete-case"),
]
run_patterns = [
    path("", runs.run_detail, name="run"),
    path("delete/", runs.delete, name="delete-run"),
    path("junit.xml", runs.junit, name="junit"),
    path("cases/<int:position>/", runs.result_detail, name="result"),
    path("cases/<int:position>/shrink/", cases.shrink, name="shrink"),
    path("cases/<int:position>/tensors.zip", runs.tensors, name="tensors"),
]
schedule_patterns = [
    path("", schedules.edit, name="schedule"),
    path("pause/", schedules.pause, name="pause-schedule"),
    path("run/", schedules.run_now, name="run-schedule"),
    path("delete/", schedules.delete, name="delete-schedule"),
]
patterns: list[URLPattern | URLResolver] = [
    path("", RedirectView.as_view(pattern_name="validation:suites"), name="index"),
    path("suites/", suites.suite_list, name="suites"),
    path("suites/new/", suites.edit_suite, name="add-suite"),
    path("suites/generate/", suites.generate, name="generate"),
    path("suites/data/<int:pk>/", suites.data, name="data"),
    path("suites/data/<int:pk>/data.zip", suites.download_data, name="download-data"),
    path("suites/<int:pk>/", include(suite_patterns)),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/", include(run_patterns)),
    path("schedules/", schedules.schedule_list, name="schedules"),
    path("schedules/upcoming/", schedules.upcoming, name="upcoming"),
    path("schedules/<int:pk>/", include(schedule_patterns)),
    path("setup/", setup.overview, name="setup"),
    path("setup/channels/<int:pk>/delete/", setup.delete_channel, name="delete-channel"),
]
urlpatterns = [
    path("validation/", include(patterns)),
    path("traces/<int:pk>/cases/", traces.operators, name="trace"),
    path("traces/<int:pk>/cases/suite/", traces.make_suite, name="trace-suite"),
]
