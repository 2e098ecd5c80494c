"""Adds the schema of error responses to the OpenAPI spec, for generated clients."""

from functools import cached_property
from typing import Any

from ninja import NinjaAPI, Schema
from ninja.openapi.schema import REF_TEMPLATE, OpenAPISchema


class ProblemOut(Schema):
    file: str
    line: int | None
    message: str


class ErrorDetail(Schema):
    message: str
    problems: list[ProblemOut]


class ErrorOut(Schema):
    error: ErrorDetail


ERROR_RESPONSE = {
    "description": "An error",
    "content": {"application/json": {"schema": {"$ref": REF_TEMPLATE.format(model="ErrorOut")}}},
}


class ApiWithErrorForm(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self._spec

    @cached_property
    def _spec(self) -> OpenAPISchema:
        spec = super().get_openapi_schema()
        error = ErrorOut.model_json_schema(ref_template=REF_TEMPLATE)
        spec["components"]["schemas"] |= {**error.pop("$defs"), "ErrorOut": error}
        for operations in spec["paths"].values():
            for operation in operations.values():
                operation["responses"]["default"] = ERROR_RESPONSE
        return spec
