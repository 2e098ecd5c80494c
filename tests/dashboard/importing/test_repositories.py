import json
import subprocess

import pytest

from dashboard.importing.repositories import Repository
from dashboard.jobs.models import Job
from ops_app.catalogue.models import Release
from tests.ops_app.catalogue.trees import source, write
from tests.support.services import free_port


def commit(folder, files, tag):
    write(folder, files)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for arguments in (["init"], ["add", "."], ["commit", "-m", tag], ["tag", tag]):
        subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def url(db, tmp_path):
    commit(tmp_path / "ops", {"gelu_def.cpp": source("Gelu")}, "8.5")
    commit(tmp_path / "ops", {"relu_def.cpp": source("Relu")}, "9.0")
    return (tmp_path / "ops").as_uri()


def releases():
    return dict(Release.objects.values_list("name", "operator_count"))


@pytest.mark.parametrize(
    ("text", "location", "ref"),
    [
        ("https://host/cann/ops-nn.git", "https://host/cann/ops-nn", ""),
        ("https://me:secret@host/ops-nn/@release/9.0", "https://host/ops-nn", "release/9.0"),
        ("git@host:cann/ops-nn.git@9.0.0", "git@host:cann/ops-nn", "9.0.0"),
        ("file:///srv/ops-nn", "file:///srv/ops-nn", ""),
    ],
)
def test_a_url_and_its_ref(text, location, ref):
    repository = Repository.parse(text)
    assert (repository.location, repository.ref, repository.name) == (location, ref, "ops-nn")


@pytest.mark.parametrize("text", ["ops-nn", "/srv/a@b", "ext::sh", "--upload-pack=x"])
def test_other_text_is_no_url(text):
    assert Repository.parse(text) is None


def test_each_tag_becomes_a_release(opatlas, url):
    assert [opatlas("import", f"{url}@{tag}").status for tag in ("8.5", "9.0")] == [0, 0]
    assert releases() == {"8.5": 1, "9.0": 2}


def test_the_vendors_data_is_fetched_and_then_updated(opatlas, url, settings, tmp_path):
    settings.OPATLAS_VENDOR_REPOSITORIES = [url]
    assert json.loads(opatlas("import", "--vendor", "--json").out)["operators"] == 2
    assert not json.loads(opatlas("import", "--vendor", "--json").out)["changed"]
    (tmp_path / "ops" / "gelu_def.cpp").unlink()
    commit(tmp_path / "ops", {}, "9.1")
    (item,) = json.loads(opatlas("import", "--vendor", "--json").out)["items"]
    assert (item["removed"], releases()) == (["Gelu"], {"vendor": 1})


def test_a_missing_tag_is_named(opatlas, url):
    outcome = opatlas("import", f"{url}@7.0")
    assert (outcome.status, releases()) == (2, {})
    assert "7.0 not found" in outcome.err


def test_with_no_network_it_says_how_to_import_a_copy(opatlas, db):
    outcome = opatlas("import", f"http://me:secret@127.0.0.1:{free_port()}/ops-nn.git")
    assert outcome.status == 2
    assert "cannot be fetched" in outcome.err
    assert "import its folder or archive" in outcome.err
    assert "secret" not in outcome.err


def test_the_button_fetches_the_listed_urls_once(admin, run_jobs, url, settings):
    settings.OPATLAS_VENDOR_REPOSITORIES = [url]
    assert 'action="/import/vendor/"' in admin.get("/import/").text
    page = admin.post("/import/vendor/", {"url": "file:///elsewhere"}).url
    assert admin.post("/api/v1/imports/vendor").json()["id"] == Job.objects.get().pk
    run_jobs()
    assert "Gelu, Relu" in admin.get(page).text
    assert releases() == {"vendor": 2}
