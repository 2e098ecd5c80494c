import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from dashboard.accounts import resubmission
from dashboard.accounts.models import LastPost
from dashboard.jobs.models import Job


def open_form(client):
    return str(client.get("/import/").context["csrf_token"])


def send(client, token, content=b"a"):
    upload = SimpleUploadedFile("notes.txt", content)
    return client.post("/import/", {"csrfmiddlewaretoken": token, "uploads": upload}).url


def test_a_form_that_is_sent_twice_takes_effect_once(engineer):
    token = open_form(engineer)
    assert send(engineer, token) == send(engineer, token) == Job.objects.get().url


@pytest.mark.parametrize("between", ["reload", "wait", "other post"])
def test_the_same_values_can_be_sent_again_on_purpose(engineer, between):
    token = open_form(engineer)
    first = send(engineer, token)
    if between == "reload":
        token = open_form(engineer)
    elif between == "wait":
        LastPost.objects.update(updated_at=F("updated_at") - resubmission.REPEAT_WITHIN)
    else:
        assert send(engineer, token, b"b") != first
    assert send(engineer, token) != first


def test_a_repeat_waits_for_the_first_answer(engineer, monkeypatch):
    token = open_form(engineer)
    first = send(engineer, token)
    LastPost.objects.update(location="")
    monkeypatch.setattr(
        resubmission.time, "sleep", lambda _: LastPost.objects.update(location=first)
    )
    assert send(engineer, token) == Job.objects.get().url


def test_a_refused_form_shows_its_errors_again(engineer):
    data = {"csrfmiddlewaretoken": open_form(engineer)}
    for _ in range(2):
        assert "uploads" in engineer.post("/import/", data).context["form"].errors


def test_reloading_the_page_of_a_new_token_makes_no_second_one(viewer):
    first, second = (viewer.post("/accounts/tokens/", {"name": "ci"}) for _ in range(2))
    assert first.context["secret"]
    assert (second.context["secret"], viewer.user.tokens.count()) == (None, 1)
