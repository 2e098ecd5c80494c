"""Grows a showroom to ten releases of the vendor's repositories, with its cases and real traces."""

import shlex
from copy import deepcopy
from pathlib import Path

from django.db.models import Count

from benchmarks.catalogue import add_releases, choose_operators
from benchmarks.survey.subcommands import VERSIONS
from ops_app.validation.models import Suite
from tests.support.api import Api
from tests.support.servers import Installation
from tests.support.showroom import Showroom, succeeded

RELEASES = 10
REPOSITORIES = ("ops-nn", "ops-math")
PYTORCH_LAYERS = ("op-plugin", "pytorch")
PROFILE = "msinsight/test/st/level2/rank_0_ascend_pt"
RULES = "timeline_fusion_ops"
OF_A_HISTORY = "/validation/suites/<int:pk>/history/", "/api/v1/validation/suites/{pk}/history"
OF_A_FAILURE = (
    "/validation/runs/<int:pk>/cases/<int:position>/tensors.zip",
    "/api/v1/validation/runs/{pk}/cases/{position}/tensors.zip",
)


def grow(installation: Installation, small: Showroom, corpus: Path, shared: Path) -> Showroom:
    """The result shows the widest operator, the largest trace and suite, and a long sweep."""
    room, api = deepcopy(small), installation.api()
    repositories = [corpus / name for name in REPOSITORIES]
    installation.run("import", shared / "samples", *_traces(shared))
    layers = [corpus / name for name in PYTORCH_LAYERS]
    installation.run("import", *repositories, *layers, "--release", "1", "--make-default")
    add_releases(repositories, RELEASES)
    room.show_operator(choose_operators()["widest"], str(RELEASES), "1")
    room.values |= dict.fromkeys(("apis", "aclnn-apis"), "aclnnAdd")
    room.values |= dict.fromkeys(("calls", "pytorch-calls"), "torch.add")
    room.values |= {"rules": RULES, "rule-sets": RULES, "history": 1, "revisions": 1}
    room.queries |= {route: {"q": "norm"} for route in ("/search/", "/api/v1/search")}
    _show_traces(api, room, shared)
    installation.run("import", corpus / PROFILE)
    _show_kernels(api, room)

    shape = {"M": "1..8192", "N": 512, "K": 256}
    sweep = api.post(f"/tiling/models/{room.values['models']}/sweeps", shape=shape)
    succeeded(api, sweep["job"]["id"])
    selection = api.post(f"/tiling/sweeps/{sweep['id']}/selections")
    succeeded(api, selection["job"]["id"])
    room.values |= {"sweeps": sweep["id"], "selections": selection["id"]}

    _show_suites(api, room)
    return room


def larger_inputs(corpus: Path, shared: Path) -> dict[str, str]:
    """Arguments, by subcommand."""
    rules = shlex.quote(str(shared / "samples" / f"{RULES}.yaml"))
    trace = shlex.quote(str(_traces(shared)[-1]))
    profile = shlex.quote(str(corpus / PROFILE))
    trees = shlex.join(str(corpus / name) for name in REPOSITORIES)
    return {
        "rules show": f"--rules {rules} {VERSIONS}",
        "advise": f"{trace} --rules {rules} {VERSIONS}",
        "ops check": "RmsNorm --chip 910b",
        "ops diff": f"1 {RELEASES}",
        "ops dump": trees,
        "ops lint": trees,
        "ops explain": "device.log",
        "ops port": f"--to 310p --trace {trace}",
        "headroom": profile,
        "cases": profile,
        "sweep": "model.yaml --shape M=1..1024 --shape N=512 --shape K=256",
        "import": f"{trees} --release 1",
    }


def _traces(shared: Path) -> list[Path]:
    """The largest last."""
    return sorted((shared / "rules" / "traces").iterdir(), key=lambda path: path.stat().st_size)


def _show_traces(api: Api, room: Showroom, shared: Path) -> None:
    stored = api.get("/traces")["items"]
    before, after = (
        next(trace["id"] for trace in stored if trace["name"] in path.name)
        for path in _traces(shared)[-2:]
    )
    rules = {"rules": RULES, "cann": "8.0.0", "torch": "2.1.0"}
    for pk in (before, after):
        while "findings" not in (advice := api.get(f"/traces/{pk}/advice", **rules)):
            succeeded(api, advice["id"])
    room.show_trace(after, before, advice["findings"][0]["api"], **rules)


def _show_kernels(api: Api, room: Showroom) -> None:
    """The profile that was imported last has a device's kernels."""
    pk = max(trace["id"] for trace in api.get("/traces")["items"])
    for tab in ("headroom", "kernels"):
        room.pinned[f"/traces/<int:pk>/{tab}/"] = f"/traces/{pk}/{tab}/"
        room.pinned[f"/api/v1/traces/{{pk}}/{tab}"] = f"/api/v1/traces/{pk}/{tab}"


def _show_suites(api: Api, room: Showroom) -> None:
    """The vendor's largest suite may have no kernel here, so the run is of a generated one."""
    generated = api.post("/validation/suites/generate", operator="RmsNorm")["id"]
    asked = {"candidate": "simulation"}
    run = api.call("POST", f"/validation/suites/{generated}/runs", data=asked).json()
    succeeded(api, run["job_id"])
    room.pinned |= {route: room.url(route) for route in OF_A_FAILURE}
    room.values |= {"suites": generated, "runs": run["id"]}
    room.pinned |= {route: room.url(route) for route in OF_A_HISTORY}
    largest = Suite.objects.annotate(size=Count("cases")).latest("size")
    room.values |= {"suites": largest.pk, "cases/case_key": [*largest.all_cases()][-1].key}
