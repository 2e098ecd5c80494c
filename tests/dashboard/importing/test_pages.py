from django.core.files.uploadedfile import SimpleUploadedFile

from tests.dashboard.importing.samples import RULES, SUITE


def result_of(engineer, run_jobs, url, **files):
    uploads = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    waiting = engineer.post(url, {"uploads": uploads}).url
    assert engineer.get(waiting).status_code == 200
    run_jobs()
    return engineer.get(waiting)


def test_a_lone_item_opens_at_once_when_asked(engineer, run_jobs):
    assert result_of(engineer, run_jobs, "/import/?open", mine=RULES).url == "/rules/mine/"
    assert result_of(engineer, run_jobs, "/import/", mine=RULES).status_code == 200


def test_a_second_item_or_a_problem_keeps_the_result_in_view(engineer, run_jobs):
    for other in (SUITE, "Dear diary"):
        page = result_of(engineer, run_jobs, "/import/?open", mine=RULES, other=other)
        assert page.status_code == 200
