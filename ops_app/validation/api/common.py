def given(**lookups: object) -> dict[str, object]:
    """The lookups whose query parameter was sent. An empty one counts: "" is a run's chip too."""
    return {name: value for name, value in lookups.items() if value is not None}


def file_of(media_type: str) -> dict[str, object]:
    """The `openapi_extra` of a download."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"content": content}}}
