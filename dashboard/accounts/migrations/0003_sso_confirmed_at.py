from django.db import migrations, models
from django.db.migrations.state import StateApps


def confirm_at_last_sign_in(apps: StateApps, schema_editor: object) -> None:
    users = apps.get_model("accounts", "User").objects.exclude(sso_subject="")
    users.update(sso_confirmed_at=models.F("last_login"))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_token_labels")]

    operations = [
        migrations.AddField(
            "user", "sso_confirmed_at", models.DateTimeField(editable=False, null=True)
        ),
        migrations.RunPython(confirm_at_last_sign_in, migrations.RunPython.noop),
    ]
