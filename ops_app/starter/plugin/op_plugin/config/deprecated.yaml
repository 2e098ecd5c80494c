# Part of the starter calls of OpAtlas.
deprecated:
  - name: npu_pick_rows
    replace: torch.index_select
