from ninja import Router

from dashboard.accounts.api import account, users

router = Router()
router.add_router("", account.router)
router.add_router("", users.router)
