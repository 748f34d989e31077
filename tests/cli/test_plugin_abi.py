"""A plugin library that was built against other headers is refused before any of it is bound or run."""

import re
import shutil
import subprocess
import unittest

from harness import ROOT, GmTest

# It says so if its initialisers run.
ANNOUNCES = '#include <cstdio>\nstatic const int announced = std::puts("initialised");\n'
STAMPED = "#include <graphmatch/base/abi.h>\n"
ENTRY = 'extern "C" void graphmatchRegisterPlugins() {}\n'
NEEDS_A_LOST_FUNCTION = "namespace graphmatch { void lost(); }\nvoid call() { graphmatch::lost(); }\n"


class PluginAbiTest(GmTest):
    def compile(self, name, source, *flags):
        command = ["c++", "-std=c++20", "-fPIC", *flags, f"-I{ROOT / 'include'}", "-c", "-xc++", "-", "-o", name]
        subprocess.run(command, input=source, text=True, cwd=self.folder, check=True)
        return name

    def merge_with(self, *objects, flags=()):
        subprocess.run(["c++", "-shared", *flags, *objects, "-o", "plugin.so"], cwd=self.folder, check=True)
        return ["merge", "model.onnx", "--plugin", "plugin.so", "-o", "out.onnx"]

    def test_a_library_without_a_version_is_refused(self):
        """So are those of release 0.1.0, whose headers have none."""
        for source in (ANNOUNCES + ENTRY, NEEDS_A_LOST_FUNCTION + ENTRY):
            words = self.merge_with(self.compile("old.o", source))
            self.assert_refused(words, "was built for graphmatch 0.1; rebuild this plugin for 'graphmatch ABI ")

    def test_another_version_is_refused_even_in_one_object_of_several(self):
        header = shutil.copytree(ROOT / "include", self.folder / "other") / "graphmatch/base/abi.h"
        header.write_text(re.sub(r"(#define GRAPHMATCH_ABI_VERSION) \d+", r"\1 0", header.read_text()))
        stale = self.compile("stale.o", STAMPED + ANNOUNCES + NEEDS_A_LOST_FUNCTION, "-Iother")
        fresh = self.compile("fresh.o", STAMPED + ENTRY)
        for objects in ([stale], [stale, fresh], [fresh, stale]):
            self.assert_refused(self.merge_with(*objects), "it was built for 'graphmatch ABI 0, ")

    def test_another_abseil_or_standard_library_is_refused(self):
        other_abseil = """#include <absl/base/config.h>
            #undef ABSL_OPTION_USE_INLINE_NAMESPACE
            #undef ABSL_OPTION_INLINE_NAMESPACE_NAME
            #define ABSL_OPTION_USE_INLINE_NAMESPACE 1
            #define ABSL_OPTION_INLINE_NAMESPACE_NAME lts_other
        """
        for start, message in [
            (other_abseil, "Abseil lts_other, libstdc++'; rebuild this plugin"),
            ("#define _GLIBCXX_DEBUG\n", "libstdc++ in debug mode'; rebuild this plugin"),
            ("#define _GLIBCXX_USE_CXX11_ABI 0\n", "libstdc++ with its old ABI'; rebuild this plugin"),
        ]:
            with self.subTest(message):
                words = self.merge_with(self.compile("other.o", start + STAMPED + ANNOUNCES + ENTRY))
                self.assert_refused(words, message)

    def test_the_version_survives_optimising_and_stripping(self):
        small = self.compile("small.o", STAMPED + ANNOUNCES + ENTRY, "-O2", "-fdata-sections")
        done = self.run_gm(*self.merge_with(small, flags=["-s", "-Wl,--gc-sections"]))
        self.assertIn(b"initialised", done.stdout)
        self.assertIn(b"it has no plugin", done.stderr)


if __name__ == "__main__":
    unittest.main()
