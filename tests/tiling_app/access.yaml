# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  engineers engineers:
    - /tiling/models/<slug:pk>/edit/
    - /tiling/models/new/
  viewers engineers:
    - /tiling/
    - /tiling/calibrations/
    - /tiling/calibrations/<int:pk>/
    - /tiling/calibrations/<int:pk>/delete/
    - /tiling/calibrations/<int:pk>/save/
    - /tiling/chips/
    - /tiling/chips/<int:pk>/delete/
    - /tiling/models/<slug:pk>/
    - /tiling/models/<slug:pk>/calibrate/
    - /tiling/models/<int:pk>/delete/
    - /tiling/models/<slug:pk>/source/
    - /tiling/models/<slug:pk>/sweep/
    - /tiling/results/
    - /tiling/results/<int:pk>/
    - /tiling/results/<int:pk>/delete/
    - /tiling/sweeps/
    - /tiling/sweeps/<int:pk>/
    - /tiling/sweeps/<int:pk>/delete/
    - /tiling/sweeps/<int:pk>/select/
    - /tiling/sweeps/selections/<int:pk>/
    - /tiling/sweeps/selections/<int:pk>/delete/
    - /traces/<int:pk>/headroom/
    - /traces/<int:pk>/headroom/sweep/
  viewers viewers:
    - /tiling/models/check/

api:
  engineers:
    - DELETE /api/v1/tiling/calibrations/{pk}
    - DELETE /api/v1/tiling/chips/{name}
    - DELETE /api/v1/tiling/models/{pk}
    - DELETE /api/v1/tiling/selections/{pk}
    - DELETE /api/v1/tiling/solves/{pk}
    - DELETE /api/v1/tiling/sweeps/{pk}
    - POST /api/v1/tiling/calibrations/{pk}/save
    - POST /api/v1/tiling/models
    - POST /api/v1/tiling/models/{pk}/calibrations
    - POST /api/v1/tiling/models/{pk}/solves
    - POST /api/v1/tiling/models/{pk}/sweeps
    - POST /api/v1/tiling/models/{pk}/versions
    - POST /api/v1/traces/{pk}/headroom/sweeps
    - POST /api/v1/tiling/sweeps/{pk}/selections
  viewers:
    - GET /api/v1/tiling/calibrations
    - GET /api/v1/tiling/calibrations/{pk}
    - GET /api/v1/tiling/chips
    - GET /api/v1/tiling/models
    - GET /api/v1/tiling/models/{pk}
    - GET /api/v1/tiling/models/{pk}/versions
    - GET /api/v1/tiling/library
    - GET /api/v1/traces/{pk}/headroom
    - GET /api/v1/tiling/selections/{pk}
    - GET /api/v1/tiling/selections/{pk}/changes
    - GET /api/v1/tiling/selections/{pk}/export
    - GET /api/v1/tiling/solves
    - GET /api/v1/tiling/solves/{pk}
    - GET /api/v1/tiling/solves/{pk}/landscape
    - GET /api/v1/tiling/sweeps
    - GET /api/v1/tiling/sweeps/{pk}
    - GET /api/v1/tiling/sweeps/{pk}/changes
    - GET /api/v1/tiling/sweeps/{pk}/export
    - GET /api/v1/tiling/sweeps/{pk}/selections
    - POST /api/v1/tiling/models/check
    - POST /api/v1/tiling/solves/{pk}/compare
