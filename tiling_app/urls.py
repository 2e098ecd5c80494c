from django.urls import include, path

from tiling_app.views import chips, cost_models, editor, solves

app_name = "tiling"

pages = [
    path("", cost_models.model_list, name="models"),
    path("models/new/", editor.edit_model, name="new-model"),
    path("models/check/", editor.check_model, name="check-model"),
    path("models/<int:pk>/", cost_models.model_detail, name="model"),
    path("models/<int:pk>/source/", cost_models.model_source, name="model-source"),
    path("models/<int:pk>/edit/", editor.edit_model, name="edit-model"),
    path("models/<int:pk>/delete/", cost_models.delete_model, name="delete-model"),
    path("results/", solves.solve_list, name="solves"),
    path("results/<int:pk>/", solves.solve_detail, name="solve"),
    path("chips/", chips.chip_list, name="chips"),
    path("chips/<int:pk>/delete/", chips.delete_chip, name="delete-chip"),
]

urlpatterns = [path("tiling/", include(pages))]
