"""What the four areas of OpAtlas share. Every command imports this file: keep it light."""

__version__ = "0.2.0"

# Each is a Django app, whose modules are found by name. Nothing else here names them.
FEATURE_APPS = (
    "traces_app",
    "rules_app",
    "rules_app.advisor",
    "ops_app.catalogue",
    "tiling_app",
    "ops_app.validation",
)
