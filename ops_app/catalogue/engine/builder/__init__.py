"""CANN's `OpDef` builder, which behaves as metadef's `base/asc/opdef` does."""
