"""The separate processes of a team server: behind HTTPS, on a bucket, with single sign-on."""

import json
import shutil
import subprocess
from contextlib import ExitStack

import boto3
import pytest
import requests
from moto.server import ThreadedMotoServer
from oidc_provider_mock import run_server_in_thread
from redis import Redis

from tests.conftest import ROOT
from tests.support import contents
from tests.support.main_job import run_main_job
from tests.support.servers import Installation
from tests.support.services import find_program, free_port, wait_for

NGINX_MAIN = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    {server}
}}
"""
A_DAY_LATER = """
from datetime import timedelta
from django.db.models import F
from dashboard.accounts.models import User
User.objects.update(sso_confirmed_at=F("sso_confirmed_at") - timedelta(days=1))
"""


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


def make_certificate(folder):
    """Self-signed, for 127.0.0.1: certificate.pem and key.pem."""
    options = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(["openssl", *options.split()], cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


def start_proxy(stack, folder, port, behind):
    """The shipped nginx.conf, with this test's ports and certificate."""
    make_certificate(folder)
    server = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/opatlas", str(folder))
    server = server.replace("443", f"127.0.0.1:{port}", 1).replace(":8000;", f":{behind};")
    (folder / "nginx.conf").write_text(NGINX_MAIN.format(server=server))
    nginx = subprocess.Popen(
        [find_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    )
    stack.enter_context(nginx)
    stack.callback(nginx.terminate)


def test_it_works_behind_a_proxy_with_https(stack, tmp_path):
    if not (find_program("nginx") and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not installed")
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    installation = Installation(tmp_path / "home", OPATLAS_URL=url)
    assert "no issues (0 silenced)" in installation.run("check", "--deploy")
    link = installation.run("user", "add", "someone").strip()
    stack.enter_context(installation.running("web"))
    start_proxy(stack, tmp_path, port, installation.port)

    session = requests.Session()
    session.trust_env, session.verify = False, str(tmp_path / "certificate.pem")
    wait_for(lambda: session.get(f"{url}/static/dashboard/opatlas.css").ok, "the proxy")
    assert "max-age" in session.get(link).headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in session.cookies)
    form = {"chip": "ascend950", "csrfmiddlewaretoken": session.cookies["opatlas_csrf"]}
    assert "Saved." in session.post(f"{url}/accounts/", form, headers={"Origin": url}).text
    plain = requests.get(f"{installation.url}/jobs/", allow_redirects=False)
    assert plain.headers["Location"].startswith("https://")


def test_redis_over_tls_needs_a_trusted_certificate_for_its_name(redis, tmp_path):
    certificate, port = make_certificate(tmp_path), free_port()
    options = {"cert-file": certificate, "key-file": tmp_path / "key.pem", "auth-clients": "no"}
    settings = [part for name, value in options.items() for part in (f"tls-{name}", str(value))]
    Redis("127.0.0.1", redis.port).config_set(*settings, "tls-port", port)

    def verdict(host, query=""):
        installation = Installation(tmp_path / "home", REDIS_URL=f"rediss://{host}:{port}/0{query}")
        checks = json.loads(installation.run("doctor", "--json", status=1))["checks"]
        return next(
            check["ok"] or check["detail"] for check in checks if check["check"] == "broker"
        )

    assert "certificate verify failed" in verdict("127.0.0.1")
    assert verdict("127.0.0.1", f"?ssl_ca_certs={certificate}") is True
    assert "mismatch" in verdict("localhost", f"?ssl_ca_certs={certificate}")


def test_single_sign_on_makes_a_viewer_and_takes_over_no_account(stack, tmp_path):
    provider = f"http://127.0.0.1:{stack.enter_context(run_server_in_thread()).server_port}"
    endpoints = requests.get(f"{provider}/.well-known/openid-configuration").json()
    installation = Installation(
        tmp_path,
        OPATLAS_OIDC_CLIENT_ID="opatlas",
        OPATLAS_OIDC_CLIENT_SECRET="secret",
        OPATLAS_OIDC_AUTHORIZE_URL=endpoints["authorization_endpoint"],
        OPATLAS_OIDC_TOKEN_URL=endpoints["token_endpoint"],
        OPATLAS_OIDC_USERINFO_URL=endpoints["userinfo_endpoint"],
        OPATLAS_OIDC_JWKS_URL=endpoints["jwks_uri"],
    )
    installation.run("user", "add", "admin", "--role", "admin", "--email", "admin@example.com")
    claims = {"preferred_username": "admin", "email": "admin@example.com"}
    requests.put(f"{provider}/users/subject", json=claims)
    stack.enter_context(installation.running("web"))
    assert "single sign-on" in wait_for(lambda: requests.get(installation.url).text, "the server")

    for _visit in range(2):
        session = requests.Session()
        session.post(session.get(f"{installation.url}/accounts/sso/start/").url, {"sub": "subject"})
        account = session.get(f"{installation.url}/api/v1/account").json()
        assert (account["username"], account["role"]) == ("admin-2", "viewer")
        installation.shell(A_DAY_LATER)
        assert session.get(f"{installation.url}/api/v1/account").status_code == 401


@pytest.fixture
def bucket(stack):
    """The variables that put files in a bucket of a local S3 server."""
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    stack.callback(server.stop)
    endpoint = f"http://127.0.0.1:{port}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="opatlas")
    return {
        "OPATLAS_S3_BUCKET": "opatlas",
        "OPATLAS_S3_ENDPOINT": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        **{name.upper(): value for name, value in keys.items()},
    }


def test_with_a_bucket_workers_need_no_shared_disk(postgres, redis, bucket, stack, tmp_path):
    team = {"DATABASE_URL": postgres.new_url(), "REDIS_URL": redis.new_url(), **bucket}
    web, worker = (Installation(tmp_path / role, **team) for role in ("web", "worker"))
    web.run("user", "add", "admin", "--role", "admin")
    worker.env |= {"OPATLAS_LOG_FORMAT": "json", "OPATLAS_LOG_LEVEL": "info"}
    for installation, role in [(web, "web"), (web, "beat"), (worker, "worker")]:
        stack.enter_context(installation.running(role))
    web.wait_until_healthy()

    run_main_job(web.api())
    assert [path for path in tmp_path.glob("*/files/**/*") if path.is_file()] == []
    records = [json.loads(line) for line in worker.log.read_text().splitlines()]
    assert {"kind": "import", "state": "succeeded"}.items() <= records[0].items()

    web.run("backup", tmp_path / "backup.zip")
    mistyped = Installation(tmp_path / "mistyped", **bucket | {"OPATLAS_S3_BUCKET": "other"})
    assert "storage cannot be used" in mistyped.refusal("restore", tmp_path / "backup.zip")
    on_disk = Installation(tmp_path / "restored")
    on_disk.run("restore", tmp_path / "backup.zip")
    assert on_disk.shell(contents.FILES) == web.shell(contents.FILES) != ""
