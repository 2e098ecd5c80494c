from django.urls import include, path

from tiling_app.models import Calibration, Selection, Solve, Sweep
from tiling_app.views import calibrations, chips, cost_models, editor, headroom, solves, sweeps
from tiling_app.views.shared import delete_study

app_name = "tiling"

pages = [
    path("", cost_models.model_list, name="models"),
    path("models/new/", editor.edit_model, name="new-model"),
    path("models/check/", editor.check_model, name="check-model"),
    # A model's key is its id, or the name of a built-in one.
    path("models/<slug:pk>/", cost_models.model_detail, name="model"),
    path("models/<slug:pk>/source/", cost_models.model_source, name="model-source"),
    path("models/<slug:pk>/edit/", editor.edit_model, name="edit-model"),
    path("models/<int:pk>/delete/", cost_models.delete_model, name="delete-model"),
    path("models/<slug:pk>/sweep/", sweeps.new_sweep, name="new-sweep"),
    path("models/<slug:pk>/calibrate/", calibrations.new_calibration, name="new-calibration"),
    path("sweeps/", sweeps.sweep_list, name="sweeps"),
    path("sweeps/<int:pk>/", sweeps.sweep_detail, name="sweep"),
    path("sweeps/<int:pk>/delete/", delete_study, {"kind": Sweep}, name="delete-sweep"),
    path("sweeps/<int:pk>/select/", sweeps.new_selection, name="new-selection"),
    path("sweeps/selections/<int:pk>/", sweeps.selection_detail, name="selection"),
    path(
        "sweeps/selections/<int:pk>/delete/",
        delete_study,
        {"kind": Selection},
        name="delete-selection",
    ),
    path("calibrations/", calibrations.calibration_list, name="calibrations"),
    path("calibrations/<int:pk>/", calibrations.calibration_detail, name="calibration"),
    path("calibrations/<int:pk>/save/", calibrations.save_fit, name="save-calibration"),
    path(
        "calibrations/<int:pk>/delete/",
        delete_study,
        {"kind": Calibration},
        name="delete-calibration",
    ),
    path("results/", solves.solve_list, name="solves"),
    path("results/<int:pk>/", solves.solve_detail, name="solve"),
    path("results/<int:pk>/delete/", delete_study, {"kind": Solve}, name="delete-solve"),
    path("chips/", chips.chip_list, name="chips"),
    path("chips/<int:pk>/delete/", chips.delete_chip, name="delete-chip"),
]

urlpatterns = [
    path("tiling/", include(pages)),
    path("traces/<int:pk>/headroom/", headroom.trace_headroom, name="headroom"),
    path("traces/<int:pk>/headroom/sweep/", headroom.sweep_trace, name="sweep-trace"),
]
