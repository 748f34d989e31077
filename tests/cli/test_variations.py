"""Ordinary variations of the input and the environment give the same result."""

import io
import os
import shutil
import subprocess
import unittest
import zipfile

from harness import MODELS, GmTest


def rezipped(archive, compression):
    """As the Finder would: in another order, with entries for folders and for resource forks."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(result, "w", compression) as new:
        for name in sorted(old.namelist(), reverse=True):
            folder, _, leaf = name.rpartition("/")
            new.writestr(f"__MACOSX/{folder}/._{leaf}", b"\0\5\26\7")
            if f"{folder}/" not in new.namelist():
                new.writestr(f"{folder}/", b"")
            new.writestr(name, old.read(name))
    return result.getvalue()


class VariationTest(GmTest):
    def text_of(self, *words, **options):
        return self.gm("convert", *words, "--to", "txt", **options)

    def test_names(self):
        for extension, content in MODELS.items():
            expected = self.text_of(f"model{extension}")
            for name in (f"MODEL{extension.upper()}", "no extension", "model.bin", f"modèle 模型 (1){extension}"):
                with self.subTest(extension=extension, name=name):
                    self.assertEqual(self.text_of(self.write(name, content)), expected)

    def test_content_outranks_the_extension(self):
        for extension, content in MODELS.items():
            with self.subTest(extension):
                self.assertEqual(self.text_of(self.write("other.onnx", content)), self.text_of(f"model{extension}"))

    def test_standard_input(self):
        for extension, content in MODELS.items():
            with self.subTest(extension), open(self.folder / f"model{extension}", "rb") as redirected:
                expected = self.text_of(f"model{extension}")
                self.assertEqual(self.text_of(input=content), expected)
                self.assertEqual(self.text_of("/dev/stdin", input=content), expected)
                self.assertEqual(self.text_of("-", stdin=redirected), expected)

    def test_a_long_stream(self):
        padded = io.BytesIO(MODELS[".pt2"])
        with zipfile.ZipFile(padded, "a") as archive:
            archive.writestr(f"{archive.namelist()[0].split('/')[0]}/extra/large", bytes(range(256)) * 80_000)
        self.gm("convert", "-o", "copy.pt2", input=padded.getvalue())
        with zipfile.ZipFile(padded) as old, zipfile.ZipFile(self.folder / "copy.pt2") as new:
            self.assertTrue(all(old.read(name) == new.read(name) for name in old.namelist()))

    def test_an_endless_stream_is_refused(self):
        self.assert_refused(["info", "/dev/zero"], "binary data of an unknown kind")
        self.assert_refused(["match", "model.txt", "--pattern", "/dev/zero"], "not a pattern")
        self.assert_refused(["merge", "model.txt", "--plugin", "/dev/zero"], "at most 262144 bytes")

    def test_an_archive_from_windows_or_a_memory_stick(self):
        expected = self.gm("convert", "model.pt2")
        for separator in "/\\":
            with (
                zipfile.ZipFile(io.BytesIO(MODELS[".pt2"])) as old,
                zipfile.ZipFile(self.folder / "model.pt2", "w") as new,
            ):
                for name in old.namelist():
                    folder, _, leaf = name.rpartition("/")
                    new.writestr(name.replace("/", separator), old.read(name))
                    new.writestr(f"{folder}/._{leaf}".replace("/", separator), b"\0\5\26\7")
            self.assertEqual(self.gm("convert", "model.pt2"), expected)

    def test_rezipped_archive(self):
        expected = self.gm("convert", "model.pt2")
        for compression in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            self.assertEqual(
                self.gm("convert", self.write("model.pt2", rezipped(MODELS[".pt2"], compression))), expected
            )

    def test_text_as_windows_saves_it(self):
        for extension in (".txt", ".tnnproto"):
            expected = self.text_of(f"model{extension}")
            text = MODELS[extension].decode().replace("\n", "\r\n")
            for content in (text.encode(), *(f"\ufeff{text}".encode(e) for e in ("utf-8", "utf-16-le", "utf-16-be"))):
                with self.subTest(extension=extension, start=content[:4]):
                    self.assertEqual(self.text_of(self.write(f"windows{extension}", content)), expected)

    @unittest.skipUnless(shutil.which("localedef") and os.path.exists("/usr/share/i18n/locales"), "needs locales")
    def test_a_locale_with_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "comma"], check=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "comma"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env={**os.environ, **german}), b",\n")
        for extension in MODELS:
            for command in ("convert", "info"):
                self.assertEqual(
                    self.gm(command, f"model{extension}", env=german), self.gm(command, f"model{extension}")
                )

    def test_output_is_identical_from_run_to_run(self):
        for extension in MODELS:
            for to in sorted({"json", "txt", "dot", "tnnproto", extension[1:]}):
                with self.subTest(extension=extension, to=to):
                    self.assertEqual(len({self.gm("convert", f"model{extension}", "--to", to) for _ in range(3)}), 1)


if __name__ == "__main__":
    unittest.main()
