"""gm match and gm rewrite."""

import json
import re
import unittest

from harness import GmTest

GRAPH = b"""graph(%x):
    %a = Conv(%x, pad=1)
    %b = Relu(%a)
    %c = Conv(%b, pad=1)
    %d = Relu(%c)
    %e = Add(%c, %d)
    return (%e)
"""
FUSE = b"""rule fuse
graph(%x):
    return (Relu(Conv@conv(%x, pad=$pad)))
replace:
    return (ConvRelu(%x, pad=$pad))
"""
FUSED = b"""graph(%x):
    %b = ConvRelu(%x, pad=1)  # by fuse
    %c = Conv(%b, pad=1)
    %d = Relu(%c)
    %e = Add(%c, %d)
    return (%e)
"""
MATCH = ["match", "graph.txt", "--pattern"]
REWRITE = ["rewrite", "graph.txt", "--pattern", "fuse.txt"]


class RulesTest(GmTest):
    def setUp(self):
        super().setUp()
        self.write("graph.txt", GRAPH)
        self.write("fuse.txt", FUSE)
        self.write("pair.txt", b"Conv\nRelu\n")


class MatchTest(RulesTest):
    def test_lists_nodes_and_bindings(self):
        self.assertEqual(self.gm(*MATCH, "fuse.txt"), b"fuse at b\n    nodes: a b\n    %x = %x, $pad = 1, @conv = a\n")

    def test_counts(self):
        self.assertEqual(self.gm(*MATCH, "pair.txt", "--count"), b"2\n")

    def test_json_has_matches_and_near_misses(self):
        found = json.loads(self.gm(*MATCH, "fuse.txt", "--json", "--explain"))
        (match,), (miss,) = found["matches"], found["near_misses"]
        self.assertEqual([node["op"] for node in match["nodes"]], ["Conv", "Relu"])
        self.assertEqual((match["inputs"], match["outputs"], match["bindings"]["$pad"]), (["x"], ["b"], "1"))
        self.assertEqual((miss["verdict"], miss["line"], miss["nodes"]), ("refused", 3, ["c"]))

    def test_no_match_exits_with_1_and_explain_says_why(self):
        done = self.run_gm(*MATCH, self.write("typo.txt", b"Conv\nRelo\n"), "--explain")
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"typo.txt:2:1:", done.stderr)
        self.assertIn(b"Relu", done.stderr)

    def test_writes_a_view_with_the_matches_coloured(self):
        self.gm(*MATCH, "fuse.txt", "-o", "matches.dot")
        plain = self.gm("convert", "graph.txt", "--to", "dot")
        changed = set(self.read("matches.dot").splitlines()) - set(plain.splitlines())
        self.assertEqual(sorted(re.findall(rb"<i>(\w+)</i>.*fillcolor=", b"\n".join(changed))), [b"a", b"b"])
        self.assert_refused([*MATCH, "fuse.txt", "-o", "matches.txt"], "name a .svg, .json or .dot file")


class RewriteTest(RulesTest):
    def test_is_a_filter_with_its_summary_on_standard_error(self):
        done = self.run_gm("rewrite", "--pattern", "fuse.txt", input=GRAPH)
        self.assertEqual((done.returncode, done.stdout), (0, FUSED))
        self.assertEqual(done.stderr, b"fuse: 1 applied, 1 refused\nnodes: 5 -> 4\n")

    def test_may_overwrite_its_input(self):
        self.gm(*REWRITE, "-o", "graph.txt")
        self.assertEqual(self.read("graph.txt"), FUSED)

    def test_applies_files_in_the_order_given(self):
        merged = self.gm(*REWRITE, "--pattern", "pair.txt")
        self.assertIn(b"%b = ConvRelu(", merged)
        self.assertIn(b"%d, %c = pair(%b", merged)
        self.assertNotIn(b"ConvRelu", self.gm("rewrite", "graph.txt", "--pattern", "pair.txt", "--pattern", "fuse.txt"))

    def test_op_names_the_merged_operator(self):
        self.assertIn(b"%b = Block(%x", self.gm("rewrite", "graph.txt", "--pattern", "pair.txt", "--op", "Block"))

    def test_the_operator_has_a_name_that_loads(self):
        self.assert_refused(["rewrite", "graph.txt", "--pattern", "pair.txt", "--op", "a."], "cannot name an operator")
        for command in ("rewrite", "merge"):
            merged = self.gm(command, "graph.txt", "--pattern", self.write("conv relu.txt", b"Conv\nRelu\n"))
            self.assertIn(b"%b = conv_relu(%x", merged)
            self.assertIn(b"%b = conv_relu(%x", self.gm("convert", "--to", "txt", input=merged))

    def test_the_report_overwrites_no_other_file(self):
        for path in ("graph.txt", "./fuse.txt", "./out.txt"):
            self.assert_refused([*REWRITE, "-o", "out.txt", "--report", path], "--report would overwrite")

    def test_a_model_that_cannot_be_written_leaves_no_diff(self):
        self.assertEqual(self.run_gm(*REWRITE, "--diff", "diff", "-o", "missing/out.txt").returncode, 2)
        self.assertEqual(list(self.folder.glob("diff/*")), [])

    def test_a_rule_that_is_only_ever_refused_points_to_explain(self):
        self.write("typo.txt", b"relu\nreplace:\n    return (gleu(%1))\n")
        self.assertIn(b"--explain says why", self.run_gm("rewrite", "model.pt2", "--pattern", "typo.txt").stderr)

    def test_a_dry_run_writes_nothing(self):
        before = self.files()
        self.assertEqual(self.gm(*REWRITE, "--dry-run", "-o", "out.txt"), b"")
        self.assertEqual(self.files(), before)

    def test_a_missed_expectation_exits_with_1_and_writes_no_model(self):
        self.assertEqual(self.gm(*REWRITE, "--expect", "fuse=1"), FUSED)
        done = self.run_gm(*REWRITE, "--expect", "fuse=2", "-o", "out.txt")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"expected fuse=2", done.stderr)
        self.assertNotIn("out.txt", self.files())
        self.assert_refused([*REWRITE, "--expect", "fuze=1"], "did you mean 'fuse'")

    def test_reports(self):
        self.gm(*REWRITE, "--report", "report.json")
        report = json.loads(self.read("report.json"))
        self.assertEqual(report["rules"], [{"name": "fuse", "applied": 1, "refused": 1}])
        self.assertEqual(report["nodes"], {"before": 5, "after": 4})
        self.assertEqual(list(report["seconds"]), ["read", "rewrite", "write"])

    def test_explains_a_refusal(self):
        said = self.run_gm(*REWRITE, "--explain").stderr
        self.assertIn(b"fuse.txt:3:18: 1 candidate: 'c' is also used outside the match, by 'e'", said)
        self.assertIn(b"matched but refused", said)

    def test_phases_do_not_undo_each_other(self):
        self.write("there.txt", b"graph(%x): return (Scale(%x, 0.5))\nreplace: return (Half(%x))")
        self.write("back.txt", b"graph(%x): return (Half(%x))\nreplace: return (Scale(%x, 0.5))")
        self.assert_refused(
            ["rewrite", "model.txt", "--pattern", "there.txt", "--pattern", "back.txt"], "do not settle"
        )
        phases = ["--pattern", "there.txt", "--then", "--pattern", "back.txt", "--then", "--pattern", "there.txt"]
        self.assertIn(b"Half", self.gm("rewrite", "model.txt", *phases, "--expect", "there=2"))

    def test_one_place_is_explained(self):
        done = self.run_gm(
            "rewrite", "model.pt2", "--rules", "all", "--dry-run", "-q", "--explain", "--at", "batch_norm"
        )
        self.assertEqual(done.stderr, b"fold_conv_or_linear: it replaced 'batch_norm'\n")

    def test_diff_shows_both_sides(self):
        self.gm(*REWRITE, "--diff", "diff")
        views = [path.read_text() for path in (self.folder / "diff").iterdir()]
        self.assertEqual(len([json.loads(view) for view in views]), 3)
        self.assertEqual(sum("ConvRelu" in view for view in views), 1)

    def test_rewrites_a_binary_model(self):
        self.write("swap.txt", b"Relu\nreplace:\n    return (Tanh(%1))\n")
        self.gm("rewrite", "model.onnx", "--pattern", "swap.txt", "-o", "out.onnx")
        self.assertIn(b"%y = Tanh(%x)", self.gm("convert", "out.onnx", "--to", "txt"))

    def test_a_syntax_error_has_a_caret_and_leaves_no_output(self):
        self.write("fuse.txt", FUSE.replace(b"ConvRelu(%x", b"ConvRelu(%z"))
        before = self.files()
        done = self.run_gm(*REWRITE, "-o", "out.txt")
        self.assertEqual((done.returncode, self.files()), (2, before))
        self.assertIn(b"fuse.txt:5:22: %z is not defined", done.stderr)
        self.assertTrue(done.stderr.endswith(b"    return (ConvRelu(%z, pad=$pad))\n" + b" " * 21 + b"^\n"))

    def test_rules_that_never_settle_leave_no_output(self):
        self.write("loop.txt", b"rule again repeat\ngraph(%x): return (Relu(%x))\nreplace: return (Relu(%x))\n")
        words = ["rewrite", "graph.txt", "--pattern", "loop.txt", "-o", "graph.txt", "--report", "report.json"]
        self.assert_refused(words, "'again' is still firing")

    def test_a_missing_rule_file_is_named(self):
        self.assert_refused(["rewrite", "graph.txt", "--pattern", "nowhere.txt"], "nowhere.txt")


if __name__ == "__main__":
    unittest.main()
