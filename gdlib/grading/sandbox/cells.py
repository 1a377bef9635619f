"""Run a notebook's code one top-level statement at a time, so that a bad one costs only itself."""

import __future__

import ast
import linecache
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from gdlib.grading.sandbox.stand_ins import WithheldWhileGrading

# A cell's number and a statement's number within it. Statement 0 is parsing the cell.
Place = tuple[int, int]
MOST_PASSES = 20
# Magics that only wrap ordinary code.
WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|^([ \t]*)%time[ \t]+", re.M)


def _parse(source: str, file: str) -> list[ast.stmt]:
    try:
        tree = ast.parse(source, file)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        source = WRAPPING_MAGIC.sub(r"\1", source)
        source = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
        tree = ast.parse(source, file)
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return tree.body


class Notebook:
    """`announce` is told of each statement before it runs. Those in `skip` never do."""

    def __init__(
        self, answers: Collection[str], skip: Collection[Place], announce: Callable[[Place], None]
    ) -> None:
        self.answers, self.skip, self.announce = answers, skip, announce
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.bindings: dict[str, dict[Place, Any]] = defaultdict(dict)
        self.errors: dict[Place, str] = {}
        self._flags = 0

    def run(self, cells: list[str]) -> None:
        """Top to bottom. A cell that needed a name from further down is then run again."""
        missing = {number: self._run_cell(number, cell) for number, cell in enumerate(cells, 1)}
        for _ in range(MOST_PASSES):
            for number, needed in missing.items():
                if not needed.isdisjoint(self.names):
                    missing[number] = self._run_cell(number, cells[number - 1])
        for name, values in self.bindings.items():
            self.names[name] = values[max(values)]  # The lowest on the page, not the last to run.

    def settle(self, name: str, *, function: bool) -> list[Place]:
        """Give an answer its last value of the right sort, and say where each such value was set.

        So neither `cost = cost(X, y, theta)` nor `from gdlib.optimize import cost` loses `cost`.
        """
        places = sorted(
            place
            for place, value in self.bindings[name].items()
            if callable(value) == function and not isinstance(value, WithheldWhileGrading)
        )
        if places:
            self.names[name] = self.bindings[name][places[-1]]
        return places

    def _run_cell(self, number: int, source: str) -> set[str | None]:
        """Returns the names that the cell used and nobody had defined."""
        file = f"<cell {number}>"
        statements: list[ast.stmt] = []
        self._step((number, 0), lambda: statements.extend(_parse(source, file)))
        missing = set()
        for position, statement in enumerate(statements, 1):

            def execute(statement: ast.stmt = statement) -> None:
                code = compile(ast.Module([statement], []), file, "exec", self._flags)
                self._flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, self.names)

            before = dict(self.names)
            error = self._step((number, position), execute)
            if isinstance(error, NameError):
                missing.add(error.name)
            self._record((number, position), before, None if error else statement)
        return missing

    def _record(self, place: Place, before: dict[str, Any], statement: ast.stmt | None) -> None:
        # `answer = 2` is a binding even if it was 2 already, which matters when cells run again.
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        assigned = {target.id for target in targets if isinstance(target, ast.Name)}
        for name, value in list(self.names.items()):
            if name not in before or before[name] is not value or name in assigned:
                values = self.bindings[name]
                values[place] = value
                if name not in self.answers and len(values) > 1:
                    del values[min(values)]  # Or every array that it ever named would stay alive.

    def _step(self, place: Place, work: Callable[[], None]) -> BaseException | None:
        if place in self.skip:
            return InterruptedError()
        self.announce(place)
        self.errors.pop(place, None)
        try:
            work()
        except MemoryError:
            raise  # What it holds would starve the answers, so start afresh without it.
        except BaseException as error:
            detail = (
                f": {error}" if isinstance(error, SyntaxError | NameError | ImportError) else ""
            )
            self.errors[place] = (type(error).__name__ + detail)[:200]
            return error
        return None
