import json
import re
import socket

import psutil
import pytest

from tests.conftest import ROOT
from tests.support.servers import Installation
from tests.support.services import wait_for


def is_running(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_ctrl_c_stops_every_process_and_a_restart_finds_all_data(tmp_path):
    installation = Installation(tmp_path)
    with installation.serving() as serve:
        wait_for(lambda: "/accounts/link/?sesame=" in installation.log.read_text(), "the link")
        installation.run("doctor")
        del installation.env["OPATLAS_URL"]
        assert installation.sign_in_link().startswith(installation.url)
        assert "already serving" in installation.refusal("serve", "--port", installation.port)
        api = installation.api()
        found = api.get("/search", q="rms")
        processes = psutil.Process(serve.pid).children(recursive=True)
    assert serve.returncode == 0
    assert len(processes) > 4
    assert list(filter(is_running, processes)) == []
    assert "Traceback" not in installation.log.read_text()
    assert "warning:" not in installation.log.read_text()

    checks = json.loads(installation.run("doctor", "--json", status=1))["checks"]
    assert {check["check"] for check in checks if not check["ok"]} == {"workers", "beat"}

    with installation.serving() as serve:
        assert found
        assert api.get("/search", q="rms") == found
        processes = psutil.Process(serve.pid).children(recursive=True)
        serve.kill()
        wait_for(lambda: not any(map(is_running, processes)), "its children to follow it")


def test_a_taken_port_is_named(tmp_path):
    installation = Installation(tmp_path)
    with socket.create_server(("127.0.0.1", installation.port)):
        assert "cannot be used" in installation.refusal("serve", "--port", installation.port)


def test_no_other_program_can_take_the_port_while_it_starts(tmp_path):
    installation = Installation(tmp_path)
    with installation.running("serve", "--port", installation.port):
        wait_for(lambda: "Starting OpAtlas" in installation.log.read_text(), "the first line")
        with pytest.raises(OSError, match="in use"):
            socket.create_server(("127.0.0.1", installation.port))
        installation.wait_until_healthy()  # until then, a background job ignores Ctrl-C


def test_doctor_names_a_database_and_a_broker_that_are_down(postgres, redis, tmp_path):
    installation = Installation(
        tmp_path, DATABASE_URL=postgres.new_url(), REDIS_URL=redis.new_url()
    )
    postgres.stop()
    redis.stop()
    checks = json.loads(installation.run("doctor", "--json", status=1))["checks"]
    assert {check["check"] for check in checks if not check["ok"]} == {"database", "broker"}
    assert "the database cannot be used" in installation.refusal("web")


def test_healthz_metrics_and_the_jobs_page_follow_the_broker(redis, tmp_path):
    installation = Installation(tmp_path, REDIS_URL=redis.new_url(), OPATLAS_LEASE_SECONDS="6")
    with installation.serving():
        api = installation.api()
        redis.stop()
        job = api.upload("/imports", ROOT / "tiling_app/starter/matmul.yaml")
        health = api.session.get(f"{installation.url}/healthz")
        assert health.status_code == 503
        assert [part for part, is_up in health.json().items() if not is_up] == ["broker"]
        assert "opatlas_broker_up 0.0" in api.session.get(f"{installation.url}/metrics").text
        assert "broker does not answer" in api.session.get(f"{installation.url}/jobs/").text
        redis.start()
        installation.wait_until_healthy()
        assert api.ended(job["id"])["state"] == "succeeded"


def test_check_deploy_asks_for_https_unless_the_address_is_loopback(tmp_path):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    Installation(tmp_path, OPATLAS_URL="").run(*check)
    Installation(tmp_path, OPATLAS_URL="http://opatlas.example.com").run(*check, status=1)
    Installation(tmp_path, OPATLAS_DEBUG="1").run(*check, status=1)


def test_doctor_names_a_key_that_can_be_guessed(tmp_path):
    installation = Installation(tmp_path, OPATLAS_SECRET_KEY="secret")
    assert "OPATLAS_SECRET_KEY can be guessed" in installation.run("doctor", "--json", status=1)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OPATLAS_URL", "opatlas.example.com"),
        ("OPATLAS_LEASE_SECONDS", "30s"),
        ("OPATLAS_LOG_LEVEL", "LOUD"),
        ("DATABASE_URL", "db/opatlas"),
        ("REDIS_URL", "localhost:6379"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, variable, value):
    message = Installation(tmp_path, **{variable: value}).refusal("doctor")
    assert variable in message or value in message


def test_a_setting_left_blank_has_its_default(tmp_path):
    documented = re.findall(r"`((?:OPATLAS|EMAIL)_\w+)`", (ROOT / "docs/settings.md").read_text())
    blank = dict.fromkeys(set(documented) - {"OPATLAS_HOME"}, "")
    code = "from django.conf import settings as s; print(s.EMAIL_PORT, s.DEFAULT_FROM_EMAIL)"
    assert Installation(tmp_path, **blank).shell(code) == "25 opatlas@localhost\n"
