"""Fills a real server through its API, so that every route has something to show."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlencode

from tests.ops_app.validation.bench import as_device_outputs
from tests.support.showroom_files import MARKUP, write_files
from tests.tiling_app import profiles

# As Django and OpenAPI write a parameter, with the segment before it: runs/<int:pk>, runs/{pk}.
PARAMETER = re.compile(r"([\w-]+)/[<{](?:\w+:)?(\w+)[>}]")
CHOICE = re.compile(r"\^\(\?P<\w+>(\w+)[\w|]*\)/\$")  # the admin's ^(?P<app_label>a|b)/$


@dataclass
class Showroom:
    folder: Path
    # What stands for a parameter: by "segment/parameter", or else by the segment before it.
    values: dict[str, object] = field(default_factory=dict)
    queries: dict[str, dict[str, object]] = field(default_factory=dict)  # by route
    pinned: dict[str, str] = field(default_factory=dict)  # whole URLs, by route

    def url(self, route):
        """Raises KeyError for a route that shows something of which there is none yet."""

        def filled(match):
            segment, name = match.groups()
            value = self.values.get(f"{segment}/{name}")
            return f"{segment}/{quote(str(self.values[segment] if value is None else value))}"

        path = CHOICE.sub(r"\1/", PARAMETER.sub(filled, route))
        query = urlencode(self.queries.get(route, {}))
        return self.pinned.get(route) or path + (f"?{query}" if query else "")

    def show_operator(self, name, release, earlier):
        self.values |= dict.fromkeys(("op", "operators"), name)
        pair = {"old": earlier, "new": release}
        self.queries |= {"/operators/diff/": pair, "/api/v1/operator-changes": pair}

    def show_trace(self, pk, before, fused_api, **rules):
        self.values["traces"] = pk
        self.queries |= {
            "/traces/<int:pk>/": rules,
            "/traces/<int:pk>/finding/": rules | {"api": fused_api},
            "/traces/compare/": rules | {"before": before, "after": pk},
            "/api/v1/traces/{pk}/porting": {"chip": "910b"},
            "/api/v1/traces/{pk}/advice": rules,
            "/api/v1/traces/{pk}/timeline": rules | {"api": fused_api},
            "/api/v1/traces/{pk}/comparison": rules | {"before": before},
        }


def fill(api, folder):
    write_files(folder)
    room = Showroom(folder)
    for step in (_rules, _traces, _operators, _tiling, _validation, _account):
        step(api, room)
    return room


def succeeded(api, job_id):
    ended = api.ended(job_id)
    assert ended["state"] == "succeeded", ended
    return ended


def _imported(api, *paths, **fields):
    job = succeeded(api, api.upload("/imports", *paths, **fields)["id"])
    assert job["result"]["problems"] == []
    return job


def _send(api, path, field, file, **data):
    return api.call("POST", path, files={field: (file.name, file.read_bytes())}, data=data).json()


def _rules(api, room):
    _imported(api, room.folder / "marked.yaml")
    _send(api, "/rule-sets/marked/merge", "file", room.folder / "newer.yaml")
    api.call("PATCH", "/rule-sets/marked", json={"name": MARKUP})
    api.post("/rule-sets/marked/default")
    entry = api.get("/rule-sets/marked/entries")["entries"][-1]["id"]
    room.values |= {"rules": "marked", "rule-sets": "marked", "history": 2, "revisions": 2}
    room.values |= {"entries": entry, "ruleentry": entry, "ruleset": 2}
    versions = {"cann": "8.0.0", "torch": "2.1.0"}
    room.queries |= {
        "/rules/<slug:slug>/playground/": {"operators": f"pow, mean, rsqrt, {MARKUP}"},
        "/rules/<slug:slug>/draft/": versions | {"api": MARKUP},
        "/api/v1/rule-sets/{slug}/rules": versions,
        "/api/v1/rule-sets/{slug}/entries/{pk}": {"revision": 2},
    }


def _traces(api, room):
    _imported(api, room.folder / "before.json", room.folder / "after.json")
    ids = {trace["name"]: trace["id"] for trace in api.get("/traces")["items"]}
    api.call("PATCH", f"/traces/{ids['after.json']}", json={"name": MARKUP})
    room.show_trace(ids["after.json"], ids["before.json"], MARKUP, cann="8.0.0", torch="2.1.0")


def _operators(api, room):
    _imported(
        api, room.folder / "old.zip", room.folder / "aic-ascend950-ops-info.ini", release="old"
    )
    job = _imported(api, room.folder / "new.zip", release=MARKUP)
    room.values |= {"import": job["id"], "releases": api.get("/releases")["items"][1]["id"]}
    room.show_operator("Marked", MARKUP, "old")
    source = {"release": MARKUP, "tree": "new", "file": f"{MARKUP}/marked/op_host/marked_def.cpp"}
    move = {"source": "ascend910b", "target": "ascend950"}
    room.queries |= dict.fromkeys(("/operators/source/", "/api/v1/operator-source"), source)
    room.queries |= dict.fromkeys(("/operators/porting/", "/api/v1/operator-porting"), move)
    room.queries["/api/v1/releases/{pk}/trees"] = {"name": "old"}
    room.queries["/api/v1/operator-implementations"] = {"api": "npu_rms_norm", "chip": "950"}
    room.values |= dict.fromkeys(("apis", "aclnn-apis"), "aclnnScaledSoftsign")
    room.values |= dict.fromkeys(("calls", "pytorch-calls"), "torch_npu.npu_scaled_softsign")
    room.queries |= {f"/api/v1/{kind}": {"chip": "950"} for kind in ("aclnn-apis", "pytorch-calls")}
    room.queries["/api/v1/operators/{name}/check"] = {"chip": "ascend910b"}


def _tiling(api, room):
    def finished(study):
        succeeded(api, study["job"]["id"])
        return study["id"]

    _imported(api, room.folder / "model.yaml", room.folder / "Custom.ini")
    (profile := room.folder / "profile" / "kernel_details.csv").parent.mkdir()
    profile.write_text(profiles.table(*profiles.STEP, profiles.row("=1+1", "8", "8")))
    _imported(api, profile)
    trace = max(each["id"] for each in api.get("/traces")["items"])
    for tab in ("headroom", "headroom/sweep", "cases/suite"):
        room.pinned[f"/traces/<int:pk>/{tab}/"] = f"/traces/{trace}/{tab}/"
    for tab in ("headroom", "headroom/sweeps", "cases/suite"):
        room.pinned[f"/api/v1/traces/{{pk}}/{tab}"] = f"/api/v1/traces/{trace}/{tab}"
    [model] = (each["id"] for each in api.get("/tiling/models", q="onerror")["items"])
    home, shape = f"/tiling/models/{model}", {"M": 1000, "N": 512, "K": 256}
    solve = api.post(f"{home}/solves", shape=shape)
    sweep = api.post(f"{home}/sweeps", shape=shape | {"M": "16..1024 step 16"})
    calibration = _send(api, f"{home}/calibrations", "sheet", room.folder / "times.csv")
    selection = api.post(f"/tiling/sweeps/{finished(sweep)}/selections", most=3)
    room.values |= {
        "models": model,
        **dict.fromkeys(("results", "solves"), finished(solve)),
        "sweeps": sweep["id"],
        "selections": finished(selection),
        "calibrations": finished(calibration),
        "chips/name": "Custom",
        "chips/pk": 1,
        "jobs": solve["job"]["id"],
    }


def _validation(api, room):
    cases = (room.folder / "cases.csv").read_text()
    suite = api.post("/validation/suites", name=MARKUP, cases=cases)["id"]
    home = f"/validation/suites/{suite}"
    data = succeeded(api, api.post(f"{home}/data")["id"])["id"]
    goldens = api.call("GET", f"/validation/data/{data}").content
    for wrong_case in ("", "tail"):  # a run that passes, and then one that fails
        dumps = room.folder / "dumps.zip"
        dumps.write_bytes(as_device_outputs(goldens, wrong_case, 7))
        run = _send(api, f"{home}/runs", "uploads", dumps, candidate="dumps", note=MARKUP)
        succeeded(api, run["job_id"])
    failed = api.get(f"/validation/runs/{run['id']}/cases")["items"][0]
    assert (failed["name"], failed["status"]) == ("tail", "failed")
    yearly = {"candidate": "simulation", "cron": "0 2 29 2 *"}
    room.values |= {
        "suites": suite,
        "data": data,
        "runs": run["id"],
        "cases/position": failed["position"],
        "cases/case_key": api.get(f"{home}/cases")["items"][-1]["id"],
        "coverage": "RmsNorm",
        "schedules": api.post(f"{home}/schedules", **yearly)["id"],
        "channels": api.post("/validation/channels", target=f"{api.url}/healthz")["id"],
    }
    room.queries["/validation/schedules/upcoming/"] = {"cron": "0 2 * * *", "time_zone": "UTC"}
    room.queries["/api/v1/validation/schedules/upcoming"] = {"cron": "0 2 * * *"}


def _account(api, room):
    token = api.post("/account/tokens", name=MARKUP)["token"]
    room.values |= {"tokens": token["id"], "user": 1, "users": 1}
    room.queries |= {route: {"q": "onerror"} for route in ("/search/", "/api/v1/search")}
