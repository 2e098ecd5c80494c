"""What docs/aclnn*.md says of each API: its products, and its dtypes on each."""
