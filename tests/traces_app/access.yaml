# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  engineers engineers:
    - /traces/<int:pk>/edit/
  viewers engineers:
    - /traces/
    - /traces/<int:pk>/
    - /traces/<int:pk>/delete/
    - /traces/<int:pk>/finding/
    - /traces/<int:pk>/kernels/
    - /traces/<int:pk>/overview/
    - /traces/compare/

api:
  engineers:
    - DELETE /api/v1/traces/{pk}
    - PATCH /api/v1/traces/{pk}
  viewers:
    - GET /api/v1/traces
    - GET /api/v1/traces/{pk}
    - GET /api/v1/traces/{pk}/advice
    - GET /api/v1/traces/{pk}/comparison
    - GET /api/v1/traces/{pk}/kernels
    - GET /api/v1/traces/{pk}/timeline
