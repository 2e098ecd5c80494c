# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  admins admins:
    - /validation/setup/channels/<int:pk>/delete/
  engineers engineers:
    - /validation/schedules/<int:pk>/
    - /validation/suites/<int:pk>/edit/
    - /validation/suites/<int:pk>/run/
    - /validation/suites/<int:pk>/schedule/
    - /validation/suites/new/
  viewers admins:
    - /validation/setup/
  viewers engineers:
    - /traces/<int:pk>/cases/
    - /traces/<int:pk>/cases/suite/
    - /validation/
    - /validation/runs/
    - /validation/runs/<int:pk>/
    - /validation/runs/<int:pk>/cases/<int:position>/
    - /validation/runs/<int:pk>/cases/<int:position>/shrink/
    - /validation/runs/<int:pk>/cases/<int:position>/tensors.zip
    - /validation/runs/<int:pk>/delete/
    - /validation/runs/<int:pk>/junit.xml
    - /validation/schedules/
    - /validation/schedules/<int:pk>/delete/
    - /validation/schedules/<int:pk>/pause/
    - /validation/schedules/<int:pk>/run/
    - /validation/schedules/upcoming/
    - /validation/suites/
    - /validation/suites/<int:pk>/
    - /validation/suites/<int:pk>/cases.csv
    - /validation/suites/<int:pk>/cases/<str:case_key>/
    - /validation/suites/<int:pk>/cases/<str:case_key>/delete/
    - /validation/suites/<int:pk>/cases/new/
    - /validation/suites/<int:pk>/data/
    - /validation/suites/<int:pk>/delete/
    - /validation/suites/<int:pk>/history/
    - /validation/suites/data/<int:pk>/
    - /validation/suites/data/<int:pk>/data.zip
    - /validation/suites/generate/

api:
  admins:
    - DELETE /api/v1/validation/channels/{pk}
    - GET /api/v1/validation/channels
    - POST /api/v1/validation/channels
  engineers:
    - DELETE /api/v1/validation/runs/{pk}
    - DELETE /api/v1/validation/schedules/{pk}
    - DELETE /api/v1/validation/suites/{pk}
    - DELETE /api/v1/validation/suites/{pk}/cases/{case_key}
    - PATCH /api/v1/validation/suites/{pk}/cases/{case_key}
    - POST /api/v1/traces/{pk}/cases/suite
    - POST /api/v1/validation/runs/{pk}/cases/{position}/shrink
    - POST /api/v1/validation/schedules/{pk}/run
    - POST /api/v1/validation/suites
    - POST /api/v1/validation/suites/generate
    - POST /api/v1/validation/suites/{pk}/cases
    - POST /api/v1/validation/suites/{pk}/data
    - POST /api/v1/validation/suites/{pk}/runs
    - POST /api/v1/validation/suites/{pk}/schedules
    - PUT /api/v1/validation/schedules/{pk}
    - PUT /api/v1/validation/suites/{pk}
  viewers:
    - GET /api/v1/traces/{pk}/cases
    - GET /api/v1/validation/coverage/{operator}
    - GET /api/v1/validation/data/{pk}
    - GET /api/v1/validation/runs
    - GET /api/v1/validation/runs/{pk}
    - GET /api/v1/validation/runs/{pk}/cases
    - GET /api/v1/validation/runs/{pk}/cases/{position}
    - GET /api/v1/validation/runs/{pk}/cases/{position}/tensors.zip
    - GET /api/v1/validation/runs/{pk}/junit.xml
    - GET /api/v1/validation/schedules
    - GET /api/v1/validation/schedules/upcoming
    - GET /api/v1/validation/schedules/{pk}
    - GET /api/v1/validation/setup
    - GET /api/v1/validation/suites
    - GET /api/v1/validation/suites/{pk}
    - GET /api/v1/validation/suites/{pk}/cases
    - GET /api/v1/validation/suites/{pk}/cases.csv
    - GET /api/v1/validation/suites/{pk}/cases/{case_key}
    - GET /api/v1/validation/suites/{pk}/history
    - GET /api/v1/validation/suites/{pk}/results
