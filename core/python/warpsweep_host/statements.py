"""The Python that stands in a spec: a variant's or a setup's statements, and their `prepare`."""

from __future__ import annotations

import ast
import builtins
import difflib
import importlib
import keyword
from typing import Any

from .failures import Refusal

# A spec may use these without a source that imports them.
USUAL_MODULES = {
    "torch": "torch",
    "F": "torch.nn.functional",
    "triton": "triton",
    "numpy": "numpy",
    "np": "numpy",
    "cupy": "cupy",
    "cp": "cupy",
    "math": "math",
}


class Statements:
    """Compiled so that a traceback names the spec's line. The value is that of a last statement that has one."""

    def __init__(self, text: str, file: str, line: int) -> None:
        self.file = file
        self.tree = ast.parse("\n" * max(line - 1, 0) + text.strip(), file)
        body = list(self.tree.body)
        last = body[-1] if body else None
        value = last.value if isinstance(last, ast.Expr) else ast.Constant(None, lineno=1, col_offset=0)
        self._first = compile(ast.Module(body[:-1] if isinstance(last, ast.Expr) else body, []), file, "exec")
        self._value = compile(ast.Expression(value), file, "eval")

    def run(self, namespace: dict[str, Any]) -> Any:
        exec(self._first, namespace)
        return eval(self._value, namespace)


def names_bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [(node.asname or node.name).split(".")[0]]
    return [node.arg] if isinstance(node, ast.arg) else [str(getattr(node, "name", ""))]


class Code:
    """Both parts of a request of core/described/python/python_request.cpp."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.given: list[str] = request["given"]
        try:
            self.statements = Statements(**request["statements"])
        except SyntaxError as error:
            if reserved := next(filter(keyword.iskeyword, self.given), None):
                error.msg += f"; `{reserved}` is a keyword of Python, so give the spec's `{reserved}` another name"
            raise
        self.prepare = Statements(**request["prepare"] or {"text": "", "file": self.statements.file, "line": 0})

    def complete(self, namespace: dict[str, Any]) -> None:
        """Imports the usual modules that the code lacks, and refuses a name that nothing defines."""
        nodes = [node for part in (self.prepare, self.statements) for node in ast.walk(part.tree)]
        known = {*namespace, *self.given, *(name for node in nodes for name in names_bound_by(node)), "stream"}
        for node in nodes:
            if not isinstance(node, ast.Name) or node.id in known or hasattr(builtins, node.id) or "*" in known:
                continue
            if node.id not in USUAL_MODULES:
                near = difflib.get_close_matches(node.id, known, 1)
                advice = (
                    f"did you mean `{near[0]}`?" if near else "it is no buffer, parameter or knob, nor the source's"
                )
                raise Refusal(f"{self.statements.file}:{node.lineno}: unknown name `{node.id}`; {advice}")
            namespace[node.id] = importlib.import_module(USUAL_MODULES[node.id])
