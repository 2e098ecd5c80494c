"""An API as its doc describes it. It all stores as msgpack."""

import msgspec

from ops_app.catalogue.engine.catalogue import Mark


class Dtypes(msgspec.Struct, frozen=True):
    """A dtype that is in neither list is one that the doc rules out."""

    listed: tuple[str, ...]
    lines: tuple[int, ...]  # of the list, and of each sentence that changes it
    doubtful: tuple[str, ...] = ()  # a sentence bears on these, but could not be read for sure

    def takes(self, dtype: str) -> bool | None:
        return None if dtype in self.doubtful else dtype in self.listed


class DocParameter(msgspec.Struct, frozen=True):
    name: str
    line: int
    general: Dtypes | None = None  # None if the doc lists none, or none that could be read
    by_chip: dict[str, Dtypes | None] = {}  # where a product has an exception

    def dtypes(self, chip: str) -> Dtypes | None:
        return self.by_chip.get(chip, self.general)


class ApiDoc(msgspec.Struct, frozen=True):
    name: str
    file: str
    line: int
    products: dict[str, Mark]  # by chip; one that the doc does not name is missing
    parameters: tuple[DocParameter, ...]  # in the prototype's order, without the last two

    def dtypes(self, parameter: str, chip: str) -> Dtypes | None:
        """None where the doc does not say, as on a product that it does not support."""
        mark = self.products.get(chip)
        found = next((each for each in self.parameters if each.name == parameter), None)
        return found.dtypes(chip) if found and mark and mark.supported else None

    def takes(self, parameter: str, chip: str, dtype: str) -> bool | None:
        dtypes = self.dtypes(parameter, chip)
        return dtypes.takes(dtype) if dtypes else None
