"""The JSON API of a real server, as a script would use it."""

from pathlib import Path

import requests

from tests.support.services import wait_for


class Api:
    def __init__(self, url, token):
        self.url = url
        self.session = requests.Session()
        self.session.headers.update(Authorization=f"Bearer {token}", Connection="close")

    def call(self, method, path, **options):
        response = self.session.request(method, f"{self.url}/api/v1{path}", timeout=120, **options)
        assert response.ok, f"{response.status_code} {response.text}"
        return response

    def get(self, path, **query):
        return self.call("GET", path, params=query).json()

    def post(self, path, **body):
        return self.call("POST", path, json=body).json()

    def upload(self, path, *files, **fields):
        uploads = [("uploads", (Path(file).name, Path(file).read_bytes())) for file in files]
        return self.call("POST", path, files=uploads, data=fields).json()

    def ended(self, job_id):
        """Waits for the job, and gives it."""
        wait_for(lambda: self.get(f"/jobs/{job_id}")["ended_at"], f"job {job_id}")
        return self.get(f"/jobs/{job_id}")
