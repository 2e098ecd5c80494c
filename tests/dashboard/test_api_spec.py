"""What holds for the API as a whole."""

from collections import Counter

from ninja import Schema

from dashboard import FEATURE_APPS
from dashboard.api.root import api

SPEC = api.get_openapi_schema()
SCHEMAS = SPEC["components"]["schemas"]
# Each is one answer whose size a limit bounds, and not a list that grows with use.
BOUNDED = {
    "/api/v1/operator-implementations",
    "/api/v1/rule-sets/{slug}/compare",
    "/api/v1/rule-sets/{slug}/matrix",
    "/api/v1/rule-sets/{slug}/operators/{name}",
    "/api/v1/search",
    "/api/v1/tiling/library",
    "/api/v1/validation/coverage/{operator}",
}


def resolved(response):
    schema = response.get("content", {}).get("application/json", {}).get("schema", {})
    return SCHEMAS[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def test_every_list_is_paged_in_the_one_form():
    paged = {}
    for path, operations in SPEC["paths"].items():
        if operation := operations.get("get"):
            answer = resolved(operation["responses"][200])
            fields = answer.get("properties", {}).keys()
            if answer.get("type") == "array" or "items" in fields:
                parameters = {parameter["name"] for parameter in operation["parameters"]}
                paged[path] = fields >= {"items", "count"} and parameters >= {"limit", "offset"}
    assert paged["/api/v1/jobs"]
    assert {path for path, is_paged in paged.items() if not is_paged} == BOUNDED


def test_no_two_schemas_share_a_name():
    """The spec knows a schema by its name alone, so one would pass for the other."""

    def descendants(base):
        return {each for child in base.__subclasses__() for each in {child, *descendants(child)}}

    ours = ("dashboard", *FEATURE_APPS)
    schemas = {(schema.__module__, schema.__name__) for schema in descendants(Schema)}
    names = Counter(name for module, name in schemas if module.startswith(ours))
    assert [name for name, count in names.items() if count > 1 and name in SCHEMAS] == []


def test_the_spec_describes_the_error_that_the_api_gives(viewer):
    error = viewer.get("/api/v1/jobs?limit=many").json()["error"]
    described = resolved(SPEC["paths"]["/api/v1/jobs"]["get"]["responses"]["default"])
    assert described["required"] == ["error"]
    assert SCHEMAS["ErrorDetail"]["required"] == list(error)
    assert SCHEMAS["ProblemOut"]["required"] == list(error["problems"][0])
