"""Prints the Python program on standard input with integers that overflow. Its argument is a number of bits."""

import ast
import sys

# Only a value that leaves the range changes, so a negative one is no fault even where there is no sign bit.
WRAPPER = """
def _assize_wrap(value):
    if type(value) is not int or -{limit} <= value < {limit}:
        return value
    return {wrapped}
"""
WRAPPED = {
    15: "(value + 2**15) % 2**16 - 2**15",
    31: "(value + 2**31) % 2**32 - 2**31",
    32: "value % 2**32",
    53: "int(float(value))",
    63: "(value + 2**63) % 2**64 - 2**63",
}
GROWING = (ast.Add, ast.Mult, ast.Pow, ast.LShift)


def wrapped(value: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("_assize_wrap", ast.Load()), [value], [])


class Narrower(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_constant = all(isinstance(part, (ast.BinOp, ast.Constant, ast.operator)) for part in ast.walk(node))
        if is_constant:
            return node
        self.generic_visit(node)
        return wrapped(node) if isinstance(node.op, GROWING) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if not isinstance(node.op, GROWING):
            return [node]
        return [node, ast.Assign([node.target], wrapped(node.target), lineno=0)]


def main() -> None:
    bits = int(sys.argv[1])
    tree = Narrower().visit(ast.parse(sys.stdin.buffer.read()))
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    at = tree.body.index(imports[-1]) + 1 if imports else 0
    tree.body[at:at] = ast.parse(WRAPPER.format(limit=2**bits, wrapped=WRAPPED[bits])).body
    sys.stdout.write(ast.unparse(tree))


main()
