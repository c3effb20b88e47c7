"""Choosing rows with a condition such as `group == "older" and lag < 60`.

Python's parser reads the condition and this module interprets the few kinds of node that it
allows. Nothing is ever executed.
"""

import ast
import operator
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np

from recovery.datafile.limits import MAX_WHERE_LENGTH
from recovery.datafile.numbers import TRUTH_VALUES, is_missing, parse_number, parse_numbers
from recovery.datafile.spelling import cell_text, label_key, quoted
from recovery.datafile.table import Column, Table
from recovery.errors import InputError
from recovery.plurals import counted

_ORDERINGS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_KEYWORDS = {word: word for word in ("and", "or", "not", "in")} | {"true": "1", "false": "0"}
_SYMBOLS = {"=": "==", "&": "and", "&&": "and", "|": "or", "||": "or"}
_EXAMPLE = """write comparisons such as where='group == "older" and lag < 60'"""


def select_rows(table: Table, where: str, lag_unit: str | None) -> Table:
    if len(where) > MAX_WHERE_LENGTH:
        raise InputError(f"where is longer than the limit of {MAX_WHERE_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's remarks on its own syntax
            tree = ast.parse(_as_python(where, table).strip(), mode="eval")
        kept = _Condition(table, lag_unit).holds(tree.body, table)
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        raise InputError(f"cannot understand where={quoted(where)}; {_EXAMPLE}") from None
    if not kept.any():
        raise table.fault(f"none of its {counted(len(table), 'row')} matches where={quoted(where)}")
    return table.leave_out(~kept, f"not matching where={quoted(where)}")


def _as_python(where: str, table: Table) -> str:
    """`where` with each header replaced by `_<position>`."""
    headers = sorted((h for h in table.headers if h[:1].isalpha()), key=len, reverse=True)
    names = "|".join([*map(re.escape, headers), r"[^\W\d][\w.]*"])
    tokens = rf""""[^"]*"|'[^']*'|`(?P<ticked>[^`]*)`|(?<![\w.])(?P<bare>{names})(?![\w.])"""

    def translate(token: re.Match[str]) -> str:
        name = token["ticked"] or token["bare"]
        if token[0][0] in "\"'":
            # A backslash, as in a Windows path, is no escape.
            return f" {token[0][1:-1]!r} "
        if not name:
            return f" {_SYMBOLS.get(token[0], token[0])} "
        if token[0].lower() in _KEYWORDS:
            return _KEYWORDS[name.lower()]
        if (position := table.find(name)) is None:
            raise table.fault(
                f"where names '{name}', but the headers are {table.list_headers()}. "
                'Text goes in quotes, as in group == "older"'
            )
        return f" _{position} "

    return re.sub(tokens + r"|[<>!=]?=|&&?|\|\|?", translate, where, flags=re.IGNORECASE)


@dataclass(frozen=True)
class _Condition:
    whole: Table
    lag_unit: str | None

    def holds(self, node: ast.expr, table: Table) -> np.ndarray:
        match node:
            case ast.BoolOp(op, operands):
                # Only undecided rows go on, so `lag != "new" and lag > 0` meets no text.
                undecided = isinstance(op, ast.And)
                result = np.full(len(table), undecided)
                for operand in operands:
                    rows = result == undecided
                    result[rows] = self.holds(operand, table.select(rows))
                return result
            case ast.UnaryOp(ast.Not(), operand):
                return ~self.holds(operand, table)
            case ast.Compare(left, ops, rights):
                pairs = zip([left, *rights], ops, rights, strict=False)
                return reduce(operator.and_, (self._compare(*pair, table) for pair in pairs))
            case ast.Name():
                return self._equal(node, ast.Constant(1), table)
        raise SyntaxError

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr, table: Table) -> np.ndarray:
        if not isinstance(left, ast.Name) and not isinstance(right, ast.Name):
            raise InputError("each comparison in where needs a header, bare or in `backticks`")
        match op, right:
            case ast.Eq() | ast.NotEq(), _:
                equal = self._equal(left, right, table)
            case ast.In() | ast.NotIn(), ast.List(items) | ast.Tuple(items) | ast.Set(items):
                equal = np.zeros(len(table), bool)
                for item in items:
                    equal |= self._equal(left, item, table)
            case _ if type(op) in _ORDERINGS:
                sides = (self._numbers(side, table, advice="") for side in (left, right))
                return _ORDERINGS[type(op)](*sides)
            case _:
                raise SyntaxError
        return ~equal if isinstance(op, ast.NotEq | ast.NotIn) else equal

    def _equal(self, left: ast.expr, right: ast.expr, table: Table) -> np.ndarray:
        if not isinstance(left, ast.Name):
            left, right = right, left
        column = table.column(_position(left))
        if isinstance(right, ast.Name):
            other = table.column(_position(right))
            return column.map(label_key, object) == other.map(label_key, object)
        value = _constant(right)
        if not isinstance(value, str):
            return np.equal(self._numbers(left, table, advice=None), value)
        if not value:
            return column.map(is_missing, bool)
        if not self._matches(self.whole.column(_position(left)), value).any():
            table.notes.append(f"No row has {quoted(value)} in column '{column.header}'.")
        return self._matches(column, value)

    def _matches(self, column: Column, value: str) -> np.ndarray:
        """The same label, or the same time, as 1h is 60 minutes."""
        key = label_key(cell_text(value))
        same = column.map(lambda text: label_key(text) == key, bool)
        with suppress(InputError):
            if value[-1].isalpha() and (time := parse_number(value, ".", self.lag_unit)):
                times = parse_numbers(column, lag_unit=self.lag_unit, advice=None)
                same |= np.isclose(times, time, rtol=1e-12, atol=0)
        return same

    def _numbers(self, node: ast.expr, table: Table, advice: str | None) -> np.ndarray | float:
        if isinstance(node, ast.Name):
            column = table.column(_position(node))
            return parse_numbers(column, words=TRUTH_VALUES, lag_unit=self.lag_unit, advice=advice)
        number = parse_number(str(_constant(node)), ".", self.lag_unit)
        if number is None:
            raise InputError("in where, < and > compare numbers; use == or != for text")
        return number


def _position(node: ast.expr) -> int:
    if not isinstance(node, ast.Name):
        raise SyntaxError
    return int(node.id[1:])


def _constant(node: ast.expr) -> str | float:
    match node:
        case ast.Constant(str() as text):
            return text
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -float(number)
    raise SyntaxError
