"""What the four areas of OpAtlas share. Every command imports this file: keep it light."""

__version__ = "0.3.0"

# The only place where the dashboard names its feature apps. Their modules are found by name.
FEATURE_APPS = (
    "traces_app",
    "rules_app",
    "rules_app.advisor",
    "ops_app.catalogue",
    "tiling_app",
    "ops_app.validation",
)
