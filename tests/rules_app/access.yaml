# Who may use each URL. tests/dashboard/accounts/test_access.py explains and walks this table.

pages:
  engineers engineers:
    - /admin/rules_app/ruleentry/
    - /admin/rules_app/ruleentry/<path:object_id>/
    - /admin/rules_app/ruleentry/<path:object_id>/change/
    - /admin/rules_app/ruleentry/<path:object_id>/delete/
    - /admin/rules_app/ruleentry/<path:object_id>/history/
    - /admin/rules_app/ruleentry/add/
    - /admin/rules_app/ruleset/
    - /admin/rules_app/ruleset/<int:pk>/dataflow/
    - /admin/rules_app/ruleset/<int:pk>/merge/
    - /admin/rules_app/ruleset/<path:object_id>/
    - /admin/rules_app/ruleset/<path:object_id>/change/
    - /admin/rules_app/ruleset/<path:object_id>/delete/
    - /admin/rules_app/ruleset/<path:object_id>/history/
    - /admin/rules_app/ruleset/add/
    - /rules/<slug:slug>/draft/
  public engineers:
    - /rule-sets/
    - /rules/
    - /rules/<slug:slug>/
    - /rules/<slug:slug>/compare/
    - /rules/<slug:slug>/dataflow/
    - /rules/<slug:slug>/export/
    - /rules/<slug:slug>/matrix/
  public public:
    - /rules/<slug:slug>/playground/
  viewers engineers:
    - /rules/<slug:slug>/history/
    - /rules/<slug:slug>/history/<int:number>/
    - /rules/<slug:slug>/history/<int:number>/restore/
    - /rules/<slug:slug>/history/<int:number>/revert/

api:
  engineers:
    - DELETE /api/v1/rule-sets/{slug}
    - DELETE /api/v1/rule-sets/{slug}/entries/{pk}
    - PATCH /api/v1/rule-sets/{slug}
    - POST /api/v1/rule-sets
    - POST /api/v1/rule-sets/{slug}/default
    - POST /api/v1/rule-sets/{slug}/entries
    - POST /api/v1/rule-sets/{slug}/merge
    - POST /api/v1/rule-sets/{slug}/revisions/{number}/restore
    - POST /api/v1/rule-sets/{slug}/revisions/{number}/revert
    - PUT /api/v1/rule-sets/{slug}/dataflow
    - PUT /api/v1/rule-sets/{slug}/entries/{pk}
  public:
    - GET /api/v1/rule-sets
    - GET /api/v1/rule-sets/{slug}
    - GET /api/v1/rule-sets/{slug}/compare
    - GET /api/v1/rule-sets/{slug}/entries
    - GET /api/v1/rule-sets/{slug}/export
    - GET /api/v1/rule-sets/{slug}/matrix
    - GET /api/v1/rule-sets/{slug}/operators/{name}
    - GET /api/v1/rule-sets/{slug}/rules
    - POST /api/v1/rule-sets/{slug}/playground
  viewers:
    - GET /api/v1/rule-sets/{slug}/revisions
    - GET /api/v1/rule-sets/{slug}/revisions/{number}
