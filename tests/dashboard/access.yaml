# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  admins admins:
    - /import/vendor/
    - /admin/accounts/user/
    - /admin/accounts/user/<id>/password/
    - /admin/accounts/user/<path:object_id>/
    - /admin/accounts/user/<path:object_id>/change/
    - /admin/accounts/user/<path:object_id>/delete/
    - /admin/accounts/user/<path:object_id>/history/
    - /admin/accounts/user/add/
  anyone anyone:
    - /accounts/link/
    - /accounts/sign-in/
    - /accounts/sign-out/
    - /healthz
    - /language/
  engineers engineers:
    - /admin/
    - /admin/(?P<url>.*)$
    - /admin/^(?P<app_label>accounts|rules_app)/$
    - /admin/autocomplete/
    - /admin/jsi18n/
    - /admin/login/
    - /admin/logout/
    - /admin/password_change/
    - /admin/password_change/done/
    - /admin/r/<path:content_type_id>/<path:object_id>/
  public public:
    - /search/
  public engineers:
    - /
  viewers engineers:
    - /import/
    - /import/<int:pk>/
    - /import/<int:pk>/answer/
    - /jobs/
    - /jobs/<int:pk>/
    - /jobs/<int:pk>/cancel/
    - /jobs/<int:pk>/progress/
    - /jobs/<int:pk>/retry/
    - /metrics
  viewers viewers:
    - /accounts/
    - /accounts/password/
    - /accounts/tokens/
    - /accounts/tokens/<int:pk>/revoke/

api:
  admins:
    - POST /api/v1/imports/vendor
    - DELETE /api/v1/users/{pk}
    - DELETE /api/v1/users/{pk}/tokens/{token_pk}
    - GET /api/v1/users
    - GET /api/v1/users/{pk}
    - GET /api/v1/users/{pk}/tokens
    - PATCH /api/v1/users/{pk}
    - POST /api/v1/users
    - POST /api/v1/users/{pk}/link
  engineers:
    - DELETE /api/v1/jobs/{pk}
    - POST /api/v1/imports
    - POST /api/v1/imports/{pk}/answer
    - POST /api/v1/jobs/{pk}/cancel
    - POST /api/v1/jobs/{pk}/retry
  public:
    - GET /api/v1/search
  viewers:
    - DELETE /api/v1/account/tokens/{pk}
    - GET /api/v1/account
    - GET /api/v1/account/tokens
    - GET /api/v1/jobs
    - GET /api/v1/jobs/{pk}
    - GET /api/v1/jobs/{pk}/parts
    - GET /api/v1/queues
    - GET /api/v1/news
    - GET /api/v1/workers
    - POST /api/v1/account/tokens
    - PUT /api/v1/account
    - PUT /api/v1/account/password
