from typing import Any

from django import forms

from tiling_app.engine.model import Model
from tiling_app.forms.base import GroupedForm, SizeField, TargetForm, grouped
from tiling_app.models import ModelVersion, Solve


class SolveForm(TargetForm):
    def __init__(self, version: ModelVersion, *args: Any, **kwargs: Any) -> None:
        super().__init__(version, *args, **kwargs)
        fields = {
            axis.name: SizeField(
                required=axis.default is None,
                widget=forms.NumberInput({"placeholder": axis.default or ""}),
            )
            for axis in version.model.shape
        }
        self.add_group("shape", fields)

    @classmethod
    def after(cls, solve: Solve | None, version: ModelVersion, chip: str = "") -> "SolveForm":
        """Filled in as for an earlier solve, so that trying another shape is one change."""
        initial = cls.like(solve) | grouped("shape", solve.shape) if solve else {}
        return cls(version, initial=initial, chip=chip)


class TilingForm(GroupedForm):
    def __init__(self, model: Model, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.add_group("tile", {name: SizeField() for name in model.searched_names})
