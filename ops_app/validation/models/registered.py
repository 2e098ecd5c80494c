"""What only an admin sets up: programs that workers may run, and where notices go."""

import shlex
from pathlib import PurePath
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator, URLValidator, validate_email
from django.db import models
from django.utils.translation import gettext_lazy as _

from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.models.suites import Suite

validate_name = RegexValidator(r"^[A-Za-z0-9][\w.-]*\Z", _("Use letters, digits and . _ - only."))


class Program(models.Model):
    """Registered by command, on the server. No page and no API route writes one."""

    folder = models.TextField()  # its working directory
    queue = models.CharField(max_length=50, validators=[validate_name])
    seconds = models.PositiveIntegerField()
    memory_bytes = models.PositiveBigIntegerField()

    class Meta:
        abstract = True

    @property
    def limits(self) -> Limits:
        return Limits(self.seconds, self.memory_bytes)


class Command(Program):
    name = models.CharField(max_length=50, unique=True, validators=[validate_name])
    arguments = models.JSONField()  # for a function, its interpreter alone
    file = models.TextField(blank=True, default="")  # of a function; empty for a program
    function = models.TextField(blank=True, default="")  # empty: a case's operator names it
    device = models.CharField(max_length=50, blank=True, default="")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def line(self) -> str:
        function = ":".join(filter(None, (self.file, self.function)))
        device = ["--device", self.device] if self.device else []
        return shlex.join([*self.arguments, *filter(None, [function]), *device])


class ReferenceFunction(Program):
    op = models.CharField(max_length=255)
    op_key = models.CharField(max_length=255, unique=True)
    file = models.TextField()
    function = models.TextField()
    python = models.TextField()

    class Meta:
        ordering = ["op_key"]

    def __str__(self) -> str:
        return self.op

    @property
    def title(self) -> str:
        """Without its folder, so that pages do not show the server's."""
        return f"{PurePath(self.file).name}:{self.function}"


class GoldenTree(Program):
    python = models.TextField()

    class Meta:
        ordering = ["folder"]
        constraints = [models.UniqueConstraint("folder", name="one_tree_per_folder")]

    def __str__(self) -> str:
        return self.folder

    @property
    def name(self) -> str:
        """The last part of the path, so that pages do not show the server's folders."""
        return PurePath(self.folder).name


class GoldenScript(models.Model):
    tree = models.ForeignKey(GoldenTree, models.CASCADE, related_name="scripts")
    op_key = models.TextField(db_index=True)
    script = models.JSONField()  # a discovery.Script

    class Meta:
        ordering = ["pk"]  # of two for one operator, the later registration wins

    def __str__(self) -> str:
        return self.op_key


class Channel(models.Model):
    target = models.CharField(
        _("email address or webhook URL"),
        max_length=500,
        help_text=_("A webhook gets a POST with JSON."),
    )
    suite = models.ForeignKey(
        Suite, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("suite")
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        """A webhook's path is often its secret."""
        return f"{urlsplit(self.target).hostname}/…" if self.is_webhook else self.target

    @property
    def is_webhook(self) -> bool:
        return "://" in self.target

    def clean(self) -> None:
        validate = URLValidator(["http", "https"]) if self.is_webhook else validate_email
        try:
            validate(self.target)
        except ValidationError as error:
            raise ValidationError({"target": error}) from error
        if self.is_webhook and "@" in urlsplit(self.target).netloc:
            raise ValidationError({"target": _("A user name or password in the URL is not sent.")})
        if Channel.objects.filter(target=self.target, suite=self.suite_id).exists():
            raise ValidationError({"target": _("Notices already go there.")})
