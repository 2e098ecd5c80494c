from django.core.handlers.wsgi import WSGIHandler

from dashboard.home import start_django

start_django()
application = WSGIHandler()
