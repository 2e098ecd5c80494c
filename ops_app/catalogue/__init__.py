"""The operator catalogue: the dtypes and formats that each operator takes on each chip."""
