from django.urls import path

from rules_app.advisor import views

app_name = "advisor"
urlpatterns = [
    path("traces/compare/", views.compare, name="compare"),
    path("traces/<int:pk>/", views.report, name="report"),
    path("traces/<int:pk>/finding/", views.finding, name="finding"),
]
