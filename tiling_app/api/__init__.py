from ninja import Router

from tiling_app.api import calibrations, cost_models, headroom, solves, sweeps

router = Router(tags=["tiling"])
for module in (cost_models, solves, sweeps, calibrations):
    router.add_router("/tiling", module.router)
router.add_router("", headroom.router)
