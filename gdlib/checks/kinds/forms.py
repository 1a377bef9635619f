"""Tests on the syntax of a line, for `Form(test=...)`."""

import ast
from collections.abc import Callable

from gdlib.checks.run.lines import DERIVATIVES, names_in

Test = Callable[[ast.expr], bool]


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def has_sum(tree: ast.AST) -> bool:
    return any(map(_is_sum, ast.walk(tree)))


def multiplied_out(tree: ast.expr) -> bool:
    """No bracketed sum is still raised to a power, times another, or inside a matrix product."""
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, ast.Mult(), right) if has_sum(left) and has_sum(right):
                return False
        product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult | ast.Pow)
        call = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("dot", "norm"))
        if (product or call) and has_sum(node):
            return False
    return True


def derivatives_in(tree: ast.expr) -> list[ast.expr]:
    """The expressions that are still waiting to be differentiated."""
    return [
        node.args[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in DERIVATIVES and node.args
    ]


def mentions(name: str, *, at_most: int) -> Test:
    def test(tree: ast.expr) -> bool:
        return sum(isinstance(n, ast.Name) and n.id == name for n in ast.walk(tree)) <= at_most

    return test


def isolates(name: str) -> Test:
    """An equation or inequality with `name` alone on one side and nowhere else."""

    def test(tree: ast.expr) -> bool:
        if not isinstance(tree, ast.Compare):
            return False
        sides = [side for side in (tree.left, *tree.comparators) if name in names_in(side)]
        return len(sides) == 1 and isinstance(sides[0], ast.Name)

    return test


def never_divides_by(name: str) -> Test:
    def test(tree: ast.expr) -> bool:
        quotients = (n for n in ast.walk(tree) if isinstance(n, ast.BinOp))
        return not any(isinstance(n.op, ast.Div) and name in names_in(n.right) for n in quotients)

    return test
