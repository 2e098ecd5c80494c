"""The memory that Python and the compiled search share.

The search works on rows of numbers. A row is a tiling of one part, or a box of such tilings:

    lanes, subtotal, loads | blend | lows | highs | PART, KIND, NEXT, PRIORITY, VOLUME
    `----- amounts -------'
    `------------ summed ----------------'

A box holds lower bounds of its amounts. `lows` and `highs` count each size's allowed values from 1,
and are 0 for the sizes of other parts. So a whole tiling is the sum of one row from each part.
All rows lie in `State.rows`, and a row is named by its offset there.
"""

from array import array
from collections.abc import Sequence
from ctypes import POINTER, Array, Structure, c_double, c_int64
from enum import IntEnum
from typing import Any

BATCH = 128  # tilings or boxes that one run of a tape computes

# A row's last fields, from `State.tail`.
PART, KIND, NEXT, PRIORITY, VOLUME = range(5)
TAIL_FIELDS = 5
# Kinds of row. An urgent box looks better than every known tiling of its part. A sample is a
# tiling that some box holds too.
BOX, URGENT_BOX, CHOSEN_BOX, TILING, SAMPLE, DROPPED = range(6)
# What `advance` returns.
PAUSED, FINISHED, OUT_OF_MEMORY, UNDEFINED, WRONG_PLAN = range(5)
# The tapes, in order. Each part then has two: EXACT + 2 * part, and BOUNDS + 2 * part.
SCALARS, SPREADS, EXACT, BOUNDS = range(4)

# Costs are compared on 36 of their 52 bits, about 11 digits, so that rounding breaks no tie.
IGNORED_BITS = 16
TIE = 2.0 ** (IGNORED_BITS - 51)

# Named as in `Op`. SPREAD copies a scalar to a whole batch; SIZE turns a count into a size.
Opcode = IntEnum(
    "Opcode",
    "ADD SUBTRACT MULTIPLY DIVIDE POWER MOD MIN MAX CEIL FLOOR ABS LOG "
    "LESS AT_MOST EQUAL UNEQUAL IF SPREAD SIZE",
)

# The first registers, a batch each. The lows of all sizes follow, and then their highs.
BROKEN, DOUBT, OWNER, INPUTS = range(0, 4 * BATCH, BATCH)

Doubles = Array[c_double]
Integers = Array[c_int64]


def doubles(values: Sequence[float]) -> Doubles:
    return (c_double * len(values)).from_buffer_copy(array("d", values))


def integers(values: Sequence[int]) -> Integers:
    return (c_int64 * len(values)).from_buffer_copy(array("q", values))


class State(Structure):
    # The model
    parts: int
    sizes: int
    lanes: int
    loads: int
    forks: Integers  # for each lane: 0 if it is a whole pipe, or else a number shared by its pipe
    code: Integers  # five numbers to a step: opcode, target and three operands
    tapes: Integers  # four to a tape: where its steps start and stop, and where its outputs do
    outputs: Integers  # registers: the amounts, and then both sides of each condition
    facts: Doubles  # four to a fact: a register, a range, and whether its value must lie there
    fact_count: int

    # The question
    registers: Doubles
    steps: Doubles  # for each size: its alignment, or 0 if its values are listed
    list_starts: Integers
    listed: Doubles
    capacities: Doubles
    wanted: int  # how many of the best tilings
    small_box: int  # the most tilings that are tried in place of a split
    crowded: int  # the number of boxes past which the search goes depth first
    budget: int  # of work for one call of `advance`, in steps of a tape

    # Offsets within a row
    amounts: int  # also where the blend is
    lows: int
    highs: int  # also the number of summed fields
    tail: int
    width: int

    # Offsets of rows
    rows: Doubles
    zero: int
    spare: int  # three rows
    picks: int  # a row for each part
    partials: int  # a row for each part, and one more
    floors: int  # a table for each part, as are the next three
    leaders: int
    followers: int
    rests: int
    pool: int  # the rows still in the running, up to `end`
    end: int
    capacity: int

    # The search
    cell_bits: int  # of each load
    cells: int
    firsts: Integers  # each part's first row, or -1; NEXT leads to the others
    cursors: Integers
    depth: int  # how many parts have a row under their cursor
    box_count: int
    urgent_count: int
    is_combining: int
    scores: Doubles
    weights: Doubles  # of the amounts in the blend; as many more are scratch space
    allowance: float  # the price of the capacities
    pressures: Doubles  # how much each lane matters at the best tiling
    queued: int
    work: int
    best: Doubles  # for each place: the rounded cost, the rounded total, and the sizes
    bound: float
    faulty_output: int  # counted from 1; the tiling is in `picks`


C_TYPES: dict[type, Any] = {
    int: c_int64,
    float: c_double,
    Doubles: POINTER(c_double),
    Integers: POINTER(c_int64),
}
State._fields_ = [(name, C_TYPES[kind]) for name, kind in State.__annotations__.items()]
