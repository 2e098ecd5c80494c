import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.files.text import KIB, MIB
from dashboard.jobs.models import Job
from tests.support.limits import capped, refusal
from tests.tiling_app.stored import COPY, store, timings
from tiling_app.models import Calibration, ImportedChip, ModelVersion, Selection

API = "/api/v1/tiling"
SHAPE = ("--shape", "rows=8", "--shape", "columns=8")
PLATFORM = "[version]\nSoC_version=Mine\n[AICoreSpec]\nub_size=1024\n"


def case(what, *values):
    return pytest.param(*values, marks=refusal("Tiling", what), id=what)


def numbered(template, count):
    return "".join(template.replace("@", str(n)) for n in range(count))


def cause_of(response):
    assert response.status_code == 422
    return str(response.json()["error"])


def post(client, path, **body):
    return client.post(f"{API}{path}", body, content_type="application/json")


@pytest.fixture
def refused(opatlas, tmp_path, monkeypatch):
    """Runs a command on a model and other files. It must exit 2 and write nothing."""
    monkeypatch.chdir(tmp_path)

    def run(command, *options, model=COPY, **files):
        files |= {"model": model}
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        with capped():
            status, out, err = opatlas(command, "model", *options)
        assert (status, out) == (2, "")
        assert {path.name for path in tmp_path.iterdir()} == set(files)
        return err

    return run


@pytest.fixture
def model(db):
    return f"/models/{store().cost_model_id}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        case("Model file", COPY + "#" * 2 * MIB, "over the limit of 2 MiB"),
        case("YAML model, with aliases expanded", COPY + "#" * 256 * KIB, "limit of 256 KiB"),
        case(
            "YAML model, with aliases expanded",
            COPY + f"  P: &sum {'1+' * 4000}1\n" + numbered("  P@: *sum\n", 5000),
            "with aliases spelled out, the model is over the limit of 256 KiB",
        ),
        case(
            "Searched sizes in a model",
            COPY.replace("tiles:\n", "tiles:\n" + numbered("  s@: {max: 2}\n", 31)),
            "over the limit of 32 searched sizes",
        ),
        case(
            "Values listed for a searched size",
            COPY.replace("tiles:\n", f"tiles:\n  s: {{values: {list(range(1, 258))}}}\n"),
            "expected a list of 1 to 256 sizes",
        ),
        case(
            "Pipes, buffers and constraints in a model",
            COPY + numbered("  P@: 1\n", 198),
            "over the limit of 200 formulas",
        ),
        case(
            "Axes and constants in a model's formulas",
            COPY + "  P: 1" + numbered("+n@", 500),
            "over the limit of 500 axes and constants",
        ),
        case("Operations in a model", COPY + "  P: 1" + "+1" * 5000, "limit of 5,000 operations"),
        case(
            "Operations in a model",
            COPY.replace("terms:\n", "terms:\n" + numbered("  t@: blocks + @\n", 9000)),
            "limit of 5,000 operations",
        ),
        case("A formula", COPY + "  P: 1" + "+1" * 10_000, "over the limit of 20,000 tokens"),
        case("A formula", COPY + "  P: " + "(" * 101 + "1", "over the limit of 100 levels"),
        case(
            "A size in a shape, a bound or an alignment",
            COPY.replace("align: 4", f"align: {2**40 + 1}"),
            "from 1 to 1,099,511,627,776",
        ),
        case(
            "A size in a shape, a bound or an alignment",
            COPY.replace("within: rows", f"max: {2**40 + 1}"),
            "the bound of tile_r must be above 0 and at most 1,099,511,627,776",
        ),
    ],
)
def test_a_model(refused, text, cause):
    assert cause in refused("tile", *SHAPE, model=text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        case(
            "A size in a shape, a bound or an alignment",
            ("--shape", f"rows={2**40 + 1}", "--shape", "columns=8"),
            "rows must be a whole number from 1 to 1,099,511,627,776",
        ),
        case("A capacity", (*SHAPE, "--limit", f"UB={2**53 + 1}"), "to 9,007,199,254,740,992"),
        case("Time limit that you set for a solve", (*SHAPE, "--time-limit", 3601), "most 3600"),
        case("Alternatives asked for", (*SHAPE, "--alternatives", 101), "from 0 to 100"),
    ],
)
def test_a_question(refused, options, cause):
    assert cause in refused("tile", *options)


@refusal("Tiling", "Time of a solve")
def test_a_search_that_finds_nothing_in_time(refused):
    model = """
    tiles: {a: {max: 1e12}, b: {max: 1e12}}
    constraints: [(2 * a * b + 1) % 2 == 0.5]
    pipes: {P: a + b}
    """
    assert "no feasible tiling was found" in refused("tile", "--time-limit", 0.1, model=model)


@refusal("Tiling", "A chip's `.ini` file")
def test_a_platform_file(refused):
    err = refused("tile", *SHAPE, "--chip", "chip", chip=PLATFORM + "#" * MIB)
    assert "chip: is over the limit of 1 MiB" in err


@refusal("Tiling", "Shapes in a sweep")
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ("1..100001", "8"),
        (f"1..{2**40}", "8"),
        ("1..100000, " * 999, "8"),
        ("1..99999", "1..99999"),
    ],
    ids=["one more", "a vast range", "overlapping ranges", "a product"],
)
def test_typed_shapes(refused, rows, columns):
    shape = ("--shape", f"rows={rows}", "--shape", f"columns={columns}")
    assert "shapes, over the limit of 100,000" in refused("sweep", *shape, "--out", "t.h")


@refusal("Tiling", "Shapes in a sweep")
def test_a_full_sheet_of_shapes(refused):
    sheet = "rows\n" + "1\n" * (4 * MIB - 3)
    err = refused("sweep", "--shape", "columns=8", "--csv", "sheet", sheet=sheet)
    assert "over the limit of 100,000 rows" in err


@refusal("Tiling", "Shape axes of a swept model")
def test_swept_axes(refused):
    model = COPY.replace("shape: [", "shape: [" + numbered("n@, ", 31))
    assert "over 32 shape axes cannot be swept" in refused("sweep", *SHAPE, model=model)


@refusal("Tiling", "CSV file of shapes or times")
def test_a_sheet(refused, engineer, model):
    text = timings() + " " * 8 * MIB
    assert "over the limit of 8 MiB" in refused("calibrate", "sheet", sheet=text)
    sheet = SimpleUploadedFile("times.csv", text.encode())
    with capped():
        response = engineer.post(f"{API}{model}/calibrations", {"sheet": sheet})
    assert "over the limit of 8 MiB" in cause_of(response)
    assert not Job.objects.exists()


@refusal("Tiling", "Measurements in a calibration")
@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (timings() + "\n8,8,8,8,1" * 800_000, "over the limit of 20,000 rows"),
        (
            "\n".join(timings().splitlines()[:8]),
            "has 7 different shapes and tilings; a fit needs 8",
        ),
    ],
    ids=["many", "few"],
)
def test_measurements(refused, sheet, cause):
    assert cause in refused("calibrate", "sheet", "--out", "fitted.yaml", sheet=sheet)


@refusal("Tiling", "Seed of a calibration")
def test_a_seed(engineer, model):
    sheet = SimpleUploadedFile("times.csv", timings().encode())
    with capped():
        response = engineer.post(f"{API}{model}/calibrations", {"sheet": sheet, "seed": 2**31})
    assert "less than or equal to 2147483647" in cause_of(response)
    assert not Calibration.objects.exists()


@refusal("Tiling", "Tilings chosen for a sweep")
def test_chosen_tilings(engineer, model, run_jobs):
    sweep = post(engineer, f"{model}/sweeps", shape={"rows": 8, "columns": 8}).json()["id"]
    run_jobs()
    with capped():
        response = post(engineer, f"/sweeps/{sweep}/selections", most=33)
    assert "less than or equal to 32" in cause_of(response)
    assert not Selection.objects.exists()


@refusal("Tiling", "Name of a model or chip; note on a version")
def test_names(engineer, run_jobs):
    long = "x" * 201
    chip = SimpleUploadedFile("chip.ini", PLATFORM.replace("Mine", long).encode())
    with capped():
        named = post(engineer, "/models", text=COPY.replace("Copy", long))
        noted = post(engineer, "/models", text=COPY, note=long)
        engineer.post("/api/v1/imports", {"uploads": [chip]})
        run_jobs()
    assert "up to 200 characters" in cause_of(named)
    assert "at most 200 characters" in cause_of(noted)
    assert "up to 200 characters" in engineer.get(f"/api/v1/jobs/{Job.objects.get().pk}").text
    assert not ModelVersion.objects.exists()
    assert not ImportedChip.objects.exists()
