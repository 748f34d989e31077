"""The installed package has its types, and the stub names what the extension defines."""

import ast
import unittest
from pathlib import Path

from graphmatch import _native

PACKAGE = Path(_native.__file__).parent


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(scope):
    definitions = [item.name for item in scope.body if isinstance(item, (ast.ClassDef, ast.FunctionDef))]
    variables = [item.target.id for item in scope.body if isinstance(item, ast.AnnAssign)]
    return public(definitions + variables)


class StubsTest(unittest.TestCase):
    def test_the_package_says_that_it_is_typed(self):
        self.assertTrue((PACKAGE / "py.typed").is_file())

    def test_the_stub_is_complete(self):
        stub = ast.parse((PACKAGE / "_native.pyi").read_text())
        self.assertEqual(declared(stub), public(vars(_native)))
        for item in stub.body:
            if isinstance(item, ast.ClassDef):
                self.assertEqual(declared(item), public(vars(getattr(_native, item.name))), item.name)
