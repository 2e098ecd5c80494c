import click

from dashboard.accounts.forms import UserForm
from dashboard.accounts.links import sign_in_link
from dashboard.accounts.models import Role, Token, User
from dashboard.api.forms import validated
from dashboard.files.problems import InputError


def find_user(name: str) -> User:
    user = User.objects.filter(username=name, is_active=True).first()
    if user is None:
        raise InputError(f"there is no active user {name}; `opatlas user add` makes one")
    return user


@click.command()
@click.argument("name")
@click.option("--role", type=click.Choice(Role, case_sensitive=False), default="viewer")
@click.option("--email", default="")
def add(name: str, role: Role, email: str) -> None:
    """Add a user, and print a one-time sign-in link to pass on."""
    form = UserForm({"username": name, "role": role, "email": email, "is_active": True})
    click.echo(sign_in_link(validated(form).save()))


@click.command()
@click.argument("name", default="admin")
def link(name: str) -> None:
    """Print a one-time sign-in link for a user."""
    click.echo(sign_in_link(find_user(name)))


@click.command()
@click.argument("name", default="admin")
def token(name: str) -> None:
    """Make an API token for a user, and print it. The account page revokes it."""
    click.echo(Token.issue(find_user(name), "opatlas user token")[1])
