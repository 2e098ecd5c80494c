from rules_app.api import reading, writing
from rules_app.api.routing import router

__all__ = ["reading", "router", "writing"]
