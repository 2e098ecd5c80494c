"""What one source file may cost."""

import time

from cpp_eval.errors import BudgetError
from dashboard.files.text import MIB
from dashboard.phrases import say

MAX_FILE_BYTES = 1 * MIB
MAX_UNIT_BYTES = 2 * MIB  # with its headers, and every macro expanded
MAX_UNIT_LINES = 200_000
MAX_INCLUDE_DEPTH = 64
MAX_MACRO_TOKENS = 300_000
MAX_STATEMENT_OPERATORS = 5000
MAX_STATEMENT_ANGLES = 200  # each `<` may open template arguments, and the parser tries both ways
MAX_UNIT_OPERATORS = 200_000  # with brackets and separators
MAX_UNIT_ANGLES = 10_000
MAX_STEPS = 300_000  # expressions and statements; few enough to run out long before the time
MAX_CALL_DEPTH = 200
MAX_TYPE_PARTS = 1000
MAX_SECONDS = 2  # of processor time, for whatever the counts miss
MAX_ELEMENTS = 5_000_000  # list entries and characters made or copied, in all

# What one run of `symbolic` may cost.
MAX_SYMBOLIC_STEPS = 100_000  # statements
MAX_SYMBOLIC_DEPTH = 40  # of calls
MAX_SYMBOLIC_ROUNDS = 64  # of one loop, after which one more round stands for all the rest
MAX_LEAF_ATOMS = 500  # values that one variable may have for the same inputs
MAX_DIAGRAM_RESULTS = 300_000  # of one operation on diagrams


class Deadline:
    """Reading the clock is a system call, so it is done rarely, and never for a small file."""

    CHECKS_PER_READING = 256

    def __init__(self) -> None:
        self._checks = 0
        self._start = 0.0

    def check(self) -> None:
        self._checks += 1
        if self._checks % self.CHECKS_PER_READING == 0:
            self.check_now()

    def check_now(self) -> None:
        if self.has_passed():
            raise BudgetError(say("takes more than {limit} seconds to evaluate", limit=MAX_SECONDS))

    def has_passed(self) -> bool:
        now = time.thread_time()
        self._start = self._start or now
        return now - self._start > MAX_SECONDS
