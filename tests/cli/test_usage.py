"""Help, the version, mistakes on the command line, and what goes to a terminal."""

import os
import pty
import unittest

from harness import GmTest, commands


class UsageTest(GmTest):
    def test_version(self):
        self.assertRegex(self.gm("--version"), rb"^gm \d+\.\d+\.\d+\n$")

    def test_help_ends_with_examples(self):
        for words in [[], *([command] for command in commands())]:
            with self.subTest(words):
                examples = self.gm(*words, "--help").decode().rpartition("Examples:\n")[2].splitlines()
                self.assertGreater(len(examples), 1)
                for line in examples:
                    self.assertTrue(line.startswith(" ".join(["  gm", *words])), line)

    def test_mistakes(self):
        for line, message in {
            "": "expected a command",
            "covert model.pt2": "did you mean 'convert'?",
            "convert --stile adapter model.pt2": "did you mean '--style'?",
            "convert model.pt2 --style adaptor": "did you mean 'adapter'?",
            "convert model.pt2 --edge-ids ports": "did you mean 'port'?",
            "convert model.pt2 --to jsno": "did you mean 'json'?",
            "convert model.pt2 --const-element-count-limit -2": "a whole number from -1",
            "convert model.pt2 graph.json": "unexpected argument 'graph.json'; an output goes after -o",
            "convert model.pt2 -o": "--output takes one value",
            "convert model.pt2 -o a.json -o b.json": "--output takes one value",
            "match model.txt --pattern model.pt2": "are the model and the pattern swapped?",
            "rewrite model.pt2 --rules model.txt": "pass it with --pattern",
            "rewrite model.pt2 --pattern all": "pass it with --rules",
            "match model.pt2 --patern a.txt": "did you mean '--pattern'?",
            "match model.pt2": "--pattern is required",
            "rewrite model.pt2": "needs --pattern FILE or --rules NAME",
            "rewrite model.pt2 --rules all --expect gelu": "expected RULE=N",
            "merge model.pt2 --start a --op X": "--start and --end together",
            "merge model.pt2 --module a --plugin b": "exactly one of",
            "merge model.pt2 --module a": "needs --op",
            "extract model.pt2": "--end is required",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), message)

    def test_log_levels(self):
        words = ["convert", "model.onnx", "-o", "view.tnnproto"]
        self.assertRegex(self.run_gm(*words).stderr, rb"^gm: warning: .* only a view.*\n$")
        self.assertEqual(self.run_gm(*words, "-q").stderr, b"")
        self.assertIn(b"gm: debug: read model.onnx", self.run_gm("-v", *words).stderr)
        self.assert_refused(["-q", "info", "missing"], "missing: cannot read")

    def on_terminal(self, *words, no_color=""):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.run_gm(*words, stdout=terminal, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
        return os.read(screen, 4096)

    def test_colour_is_for_terminals(self):
        self.assertIn(b"\x1b[31merror:", self.on_terminal("info", "missing"))
        self.assertNotIn(b"\x1b", self.on_terminal("info", "missing", no_color="1"))
        self.assertNotIn(b"\x1b", self.run_gm("info", "missing\x1b[2J").stderr)

    def test_binary_is_not_for_terminals(self):
        self.assertIn(b"name a file with -o", self.on_terminal("convert", "model.onnx", "--to", "onnx"))


if __name__ == "__main__":
    unittest.main()
