"""Refuses, for every API operation, values that a database cannot hold."""

import re
from typing import Any

import msgspec
from django.http import HttpRequest
from ninja import Field
from ninja.pagination import LimitOffsetPagination
from ninja.parser import Parser

ESCAPE = re.compile(rb"\\(u0000|.)")


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        """Unlike `json`, msgspec refuses NaN, infinity and half a surrogate pair."""
        if b"u0000" in ESCAPE.findall(request.body):
            raise ValueError("Text cannot hold a NUL character.")
        try:
            return msgspec.json.decode(request.body, type=dict[str, Any])
        except RecursionError:
            raise ValueError("The JSON is nested too deeply.") from None


class Pagination(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        offset: int = Field(0, ge=0, lt=2**31)
