"""The root of the JSON API. Each app adds the `router` of its `api` module."""
