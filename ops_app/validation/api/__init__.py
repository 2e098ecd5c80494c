from ninja import Router

from ops_app.validation.api import cases, runs, schedules, setup, suites

router = Router(tags=["validation"])
for part in (suites, runs, schedules, setup):
    router.add_router("/validation", part.router)
router.add_router("", cases.router)
