from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Also collects the templates of engines' phrases."""

    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=say"]
