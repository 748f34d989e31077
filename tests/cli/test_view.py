"""gm view, and SVG as an output. Viewers are stand-ins on a private PATH, so nothing is ever opened."""

import json
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import GmTest

SVG = b"<svg></svg>\n"
DRAWS = "echo '<svg></svg>'"


class ViewTest(GmTest):
    def setUp(self):
        super().setUp()
        self.programs = self.folder / "bin"
        self.temporary = self.folder / "tmp $(odd)"
        self.programs.mkdir()
        self.temporary.mkdir()
        self.headless = {
            "PATH": str(self.programs),
            "TMPDIR": str(self.temporary),
            "DISPLAY": "",
            "WAYLAND_DISPLAY": "",
        }
        self.desktop = {**self.headless, "DISPLAY": "none"}

    def install(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def install_viewers(self, *names):
        self.install("dot", DRAWS)
        for name in names:
            self.install(name, f'echo "{name} $# $1" >> opened')

    def view(self, *words, env):
        """The file that gm made, and what opened it."""
        path = Path(self.gm("view", "model.pt2", *words, env=env).decode().removesuffix("\n"))
        self.assertEqual(path.parent.parent, self.temporary)
        return path, self.files().get("opened", b"").decode()

    def test_prefers_model_explorer(self):
        self.install_viewers("model-explorer", "xdg-open")
        path, opened = self.view(env=self.desktop)
        self.assertEqual(opened, f"model-explorer 1 {path}\n")
        self.assertEqual(json.loads(path.read_bytes()), json.loads(self.gm("convert", "model.pt2")))

    def test_opens_an_svg_otherwise(self):
        self.install_viewers("xdg-open")
        path, opened = self.view(env=self.desktop)
        self.assertEqual(opened, f"xdg-open 1 {path}\n")
        self.assertEqual(path.read_bytes(), SVG)

    def test_a_depth_asks_for_an_svg(self):
        self.install_viewers("model-explorer", "xdg-open")
        path, opened = self.view("--depth", "1", env=self.desktop)
        self.assertEqual(opened, f"xdg-open 1 {path}\n")

    def test_only_prints_the_path_without_a_display(self):
        self.install_viewers("model-explorer", "xdg-open")
        path, opened = self.view(env=self.headless)
        self.assertEqual((path.read_bytes(), opened), (SVG, ""))

    def test_only_prints_the_path_without_a_viewer(self):
        self.install_viewers()
        self.assertEqual(self.view(env=self.desktop)[0].read_bytes(), SVG)

    def test_reports_a_viewer_that_fails(self):
        self.install("model-explorer", "exit 1")
        done = self.run_gm("view", "model.pt2", env=self.desktop)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"model-explorer could not open", done.stderr)

    def test_an_output_is_only_written(self):
        self.install_viewers("model-explorer", "xdg-open")
        self.write("pattern.txt", self.read("model.txt"))
        self.write("chip.txt", b"Scale\n")
        for command in (
            ["view"],
            ["convert"],
            ["match", "--pattern", "pattern.txt"],
            ["check", "--supported", "chip.txt"],
        ):
            with self.subTest(command[0]):
                self.gm(*command, "model.txt", "-o", f"{command[0]}.svg", env=self.desktop)
                self.assertEqual(self.read(f"{command[0]}.svg"), SVG)
        self.assertEqual(self.gm("view", "model.txt", "-o", "-", env=self.desktop), SVG)
        self.assertEqual(self.gm("convert", "model.txt", "--to", "svg", env=self.desktop), SVG)
        self.assertNotIn("opened", self.files())

    def test_says_how_to_get_graphviz(self):
        self.assert_refused(["view", "model.pt2"], "apt install graphviz", env=self.desktop)
        self.assert_refused(["convert", "model.pt2", "-o", "a.svg"], "apt install graphviz", env=self.desktop)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_failing_dot_leaves_the_old_file(self):
        self.write("a.svg", b"old")
        for script, message in [
            ("echo '<svg'; echo no fonts >&2; exit 3", "'dot' failed with status 3: 'no fonts'"),
            ("kill -9 $$", "'dot' was ended by signal 9"),
            ("kill -XCPU $$", "'dot' needs more than its limit of 4 seconds"),
            ("true", "'dot' wrote no SVG"),
        ]:
            with self.subTest(script):
                self.install("dot", script)
                self.assert_refused(["view", "model.pt2", "-o", "a.svg"], message, env=self.headless)

    def test_refusals(self):
        for words, message in [
            (["-o", "a.pt2"], "name a .svg, .json or .dot file"),
            (["-o", "a.png"], "name a .svg, .json or .dot file"),
            (["--around", "image", "-o", "a.dot"], "model.pt2: --around takes a call, and 'image' is an input"),
            (["--hops", "2"], "--hops requires --around"),
            (["--depth", "-1"], "--depth"),
            (["--depth", "1", "-o", "a.json"], "need a .svg or .dot output"),
            (["--around", "nowhere"], "no node is called 'nowhere'"),
        ]:
            with self.subTest(words):
                self.assert_refused(["view", "model.pt2", *words], message, env=self.headless)

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_text_stays_text_in_a_real_svg(self):
        name = "<script>&amp;</script>"
        self.write("odd.txt", f'graph(%x):\n    %"{name}" = Relu(%x)\n    return (%"{name}")\n'.encode())
        picture = ElementTree.fromstring(self.gm("view", "odd.txt", "--to", "svg"))
        self.assertIn(name, [element.text for element in picture.findall(".//{*}text")])
        self.assertEqual(picture.findall(".//{*}script"), [])


if __name__ == "__main__":
    unittest.main()
