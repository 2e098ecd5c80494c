# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  public engineers:
    - /operators/
    - /operators/apis/
    - /operators/apis/<path:name>/
    - /operators/calls/
    - /operators/calls/<path:name>/
    - /operators/coverage/
    - /operators/diff/
    - /operators/lint/
    - /operators/op/<path:name>/
    - /operators/releases/
    - /operators/source/
  public public:
    - /operators/explain/
    - /operators/porting/
  viewers engineers:
    - /traces/<int:pk>/chip/
    - /operators/releases/<int:pk>/delete/
    - /operators/releases/<int:pk>/pin/
    - /operators/releases/<int:pk>/remove-tree/
    - /operators/releases/<int:pk>/rename/

api:
  engineers:
    - DELETE /api/v1/releases/{pk}
    - DELETE /api/v1/releases/{pk}/trees
    - PATCH /api/v1/releases/{pk}
  public:
    - GET /api/v1/aclnn-apis
    - GET /api/v1/aclnn-apis/{name}
    - GET /api/v1/operator-changes
    - GET /api/v1/operator-coverage
    - GET /api/v1/operator-facets
    - GET /api/v1/operator-findings
    - GET /api/v1/operator-implementations
    - GET /api/v1/operator-porting
    - GET /api/v1/operator-source
    - GET /api/v1/operators
    - GET /api/v1/operators/{name}
    - GET /api/v1/operators/{name}/check
    - GET /api/v1/pytorch-calls
    - GET /api/v1/pytorch-calls/{name}
    - GET /api/v1/releases
    - POST /api/v1/operator-errors
    - POST /api/v1/operator-porting
  viewers:
    - GET /api/v1/traces/{pk}/porting
