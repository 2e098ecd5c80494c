def given(**lookups: object) -> dict[str, object]:
    return {name: value for name, value in lookups.items() if value is not None}
