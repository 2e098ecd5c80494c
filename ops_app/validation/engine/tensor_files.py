"""One tensor in one file: raw `.bin` or NumPy's `.npy`, described by its name."""

import ast
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dashboard.files.problems import InputError
from dashboard.files.text import MIB
from dashboard.phrases import say
from ops_app.validation.engine.formats import (
    NumberFormat,
    Shape,
    check_shape,
    check_size,
    find_format,
    format_named,
    shape_text,
)
from ops_app.validation.engine.tensors import DType, Tensor, dtype_named, format_of, from_bytes

MAX_NPY_HEADER = 10_000  # NumPy's own limit
MAPPED_FROM = 16 * MIB  # a memory map keeps its file open, so small files are read
SHAPE_PATTERN = r"scalar|\d{1,18}(?:x\d{1,18})*"
_SHAPE_SUFFIX = re.compile(rf"__shape_({SHAPE_PATTERN}|)$")
_DTYPE_WORD = re.compile(r"(?:input|output|golden|third)_\d+_([a-zA-Z]\w*?)(?:__shape_.*)?")


class Label(NamedTuple):
    """What a file's name says of its content."""

    dtype: str | None
    shape: Shape | None


def parse_shape(text: str) -> Shape:
    return () if text in ("scalar", "") else tuple(map(int, text.split("x")))


def read_label(path: Path) -> Label:
    """Takes any name that ends in `<dtype>[__shape_AxB]`."""
    stem, shape = path.stem.casefold(), None
    if suffix := _SHAPE_SUFFIX.search(stem):
        stem, shape = stem[: suffix.start()], parse_shape(suffix[1])
    words = stem.split("_")
    number = find_format("_".join(words[-2:])) or find_format(words[-1])
    return Label(number.name if number else None, shape)


@dataclass(frozen=True)
class StoredTensor:
    """A tensor left on disk and read piece by piece, so that its size costs no memory."""

    path: Path
    dtype: DType
    shape: Shape
    offset: int = 0
    packed: bool = True  # false where each value of under 8 bits has a byte to itself
    byte_swapped: bool = False
    column_order: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def read(self, part: slice) -> Tensor:
        """Reads a range of elements, counted in row order."""
        bits = format_of(self.dtype).bits if self.packed else 8 * self.dtype.itemsize
        if self.column_order and self.size:
            mapped = np.memmap(self.path, self.dtype, "r", self.offset, self.shape, "F")
            values = np.asarray(mapped.flat[part])
        else:
            first, last = part.start * bits // 8, -(-part.stop * bits // 8)
            raw = np.fromfile(self.path, np.uint8, last - first, offset=self.offset + first)
            values = from_bytes(raw, self.dtype) if self.packed else raw.view(self.dtype)
            values = values[part.start - first * 8 // bits :][: part.stop - part.start]
        if values.size != part.stop - part.start:
            raise InputError(say("was cut short while it was being read"), self.path.name)
        return values.byteswap() if self.byte_swapped else values

    def load(self) -> Tensor:
        """A large file is mapped, not copied. Writing to the tensor never changes the file."""
        size = self.size * self.dtype.itemsize
        check_size(size, self.path.name)
        is_plain = format_of(self.dtype).bits >= 8 and not (self.byte_swapped or self.column_order)
        if is_plain and size >= MAPPED_FROM:
            return np.asarray(np.memmap(self.path, self.dtype, "c", self.offset, self.shape))
        return self.read(slice(0, self.size)).reshape(self.shape)


def open_tensor(path: Path, dtype: str | None = None, shape: Shape | None = None) -> StoredTensor:
    """`dtype` and `shape` are what the caller expects. A file that says otherwise is refused."""
    try:
        label = read_label(path)
        if dtype and label.dtype and format_named(dtype).name != label.dtype:
            raise InputError(
                say(
                    "is named as {dtype}, but {wanted} is expected",
                    dtype=label.dtype,
                    wanted=dtype,
                )
            )
        if not label.dtype and (word := _DTYPE_WORD.fullmatch(path.stem)):
            format_named(word[1])  # a misspelt dtype must not pass for the expected one
        opener = _open_npy if is_npy(path) else _open_raw
        stored = opener(path, dtype or label.dtype, shape if label.shape is None else label.shape)
        check_shape(stored.shape)
        for expected in (label.shape, shape):
            if expected is not None and not same_shape(stored.shape, expected):
                found, wanted = shape_text(stored.shape), shape_text(expected)
                raise InputError(
                    say("has shape {found}, but {wanted} is expected", found=found, wanted=wanted)
                )
    except InputError as error:
        raise InputError(error.phrase, path.name) from error
    except OSError as error:
        raise InputError(say("cannot be read: {cause}", cause=error.strerror), path.name) from error
    return stored


def open_alike(paths: list[Path], dtype: str | None, shape: Shape | None) -> list[StoredTensor]:
    """Opens files that share a dtype and shape. Only one of them needs to state these."""
    labels = [read_label(path) for path in paths]
    dtype = dtype or next((label.dtype for label in labels if label.dtype), None)
    if shape is None:
        shape = next((label.shape for label in labels if label.shape is not None), None)
    first = open_tensor(next(filter(is_npy, paths), paths[0]), dtype, shape)
    return [open_tensor(path, format_of(first.dtype).name, first.shape) for path in paths]


def same_shape(first: Shape, second: Shape) -> bool:
    """A scalar equals a shape of (1,), which is how devices store it."""
    return (first or (1,)) == (second or (1,))


def is_npy(path: Path) -> bool:
    return path.suffix.casefold() == ".npy"


def _open_raw(path: Path, dtype: str | None, shape: Shape | None) -> StoredTensor:
    if dtype is None:
        raise InputError(say("has no dtype in its name, as in output_0_float16.bin"))
    number, size = format_named(dtype), path.stat().st_size
    if shape is None:
        shape = (-(-size * 8 // number.bits),)
    check_shape(shape)
    _check_length(size, number.file_bytes(math.prod(shape)), number, shape)
    return StoredTensor(path, dtype_named(dtype), shape)


def _open_npy(path: Path, dtype: str | None, expected: Shape | None) -> StoredTensor:
    descr, column_order, shape, offset = _read_npy_header(path)
    is_pairs = descr.endswith("f2") and shape[-1:] == (2,) and not column_order
    if is_pairs and dtype and format_named(dtype).name == "complex32":
        descr, shape = descr.replace("f2", "V4"), shape[:-1]  # saved as (real, imaginary)
    number = _npy_format(descr, dtype)
    held = dtype_named(number.name)
    _check_length(path.stat().st_size - offset, number.memory_bytes(shape), number, shape)
    packed = number.bits < 8 and not column_order and _is_packed(number, shape, expected)
    is_flat = expected and shape == (math.prod(expected),)  # as TTK saves a device's output
    shape = expected if (packed or is_flat) and expected else shape
    return StoredTensor(path, held, shape, offset, packed, descr[0] == ">", column_order)


def _is_packed(number: NumberFormat, shape: Shape, expected: Shape | None) -> bool:
    if not expected or shape == expected:
        return False
    return math.prod(shape) == number.file_bytes(math.prod(expected))


def _read_npy_header(path: Path) -> tuple[str, bool, Shape, int]:
    """Read by hand, as NumPy's own reader refuses the type codes that it saves FP8 with."""
    with path.open("rb") as file:
        try:
            major, _ = np.lib.format.read_magic(file)
            length = int.from_bytes(file.read(2 if major == 1 else 4), "little")
            if length > MAX_NPY_HEADER:
                raise InputError(say("has a header of over {limit:,} bytes", limit=MAX_NPY_HEADER))
            header = ast.literal_eval(file.read(length).decode("latin-1"))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            header = None
        match header:
            case {"descr": str(descr)} if "O" in descr:
                raise InputError(say("holds pickled Python objects, which are never loaded"))
            case {"descr": str(descr), "fortran_order": bool(order), "shape": tuple(shape)} if all(
                type(axis) is int and axis >= 0 for axis in shape
            ):
                check_shape(shape)
                return descr, order, shape, file.tell()
    raise InputError(say("is not a .npy file of plain numbers"))


def _npy_format(descr: str, dtype: str | None) -> NumberFormat:
    code = descr.lstrip("<>|=")
    native = np.dtype(code).name if re.fullmatch(r"b1|[iu][1248]|f[248]|c8|c16", code) else None
    if dtype is None:
        if native is None:
            raise InputError(
                say("holds values of type {descr}: put their dtype in its name", descr=descr)
            )
        return format_named(native)
    number = format_named(dtype)
    # NumPy saves the formats it lacks as opaque bytes, and people save their bits as integers.
    width = number.file_bytes(1)
    stand_ins = (f"V{width}", f"u{width}", f"i{width}", dtype_named(dtype).str[1:])
    if native == number.name or (not number.source.startswith("numpy.") and code in stand_ins):
        return number
    raise InputError(
        say(
            "holds {found} values, but {wanted} is expected",
            found=native or descr,
            wanted=number.name,
        )
    )


def _check_length(size: int, expected: int, number: NumberFormat, shape: Shape) -> None:
    if size != expected:
        cause = say(
            "holds {size:,} bytes of data, but {dtype} of shape {shape} takes {expected:,}",
            size=size,
            dtype=number.name,
            shape=shape_text(shape),
            expected=expected,
        )
        raise InputError(cause)
