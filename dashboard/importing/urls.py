from django.urls import path

from dashboard.importing import views

app_name = "importing"

urlpatterns = [
    path("", views.upload, name="upload"),
    path("vendor/", views.fetch_vendor, name="vendor"),
    path("<int:pk>/", views.result, name="result"),
    path("<int:pk>/answer/", views.answer, name="answer"),
]
