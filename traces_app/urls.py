from django.urls import path

from traces_app import views

app_name = "traces"
urlpatterns = [
    path("traces/", views.traces, name="list"),
    path("traces/<int:pk>/overview/", views.overview, name="overview"),
    path("traces/<int:pk>/kernels/", views.kernels, name="kernels"),
    path("traces/<int:pk>/edit/", views.edit, name="edit"),
    path("traces/<int:pk>/delete/", views.delete, name="delete"),
]
