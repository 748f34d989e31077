"""One program in one format: its file, what the runtime makes of it, and a way to run gm on it."""

import contextlib
import functools
import json
import random
import shlex
import subprocess

from gm_case import GM

from .expectation import Expectation, Feed, Mismatch


class Unusable(Exception):
    """The framework cannot export the program or run its own export, or the results are not finite."""


class Refused(Exception):
    """gm gave an error, or a warning that the numbers may differ."""


class Inapplicable(Exception):
    """The program has nothing that the command could work on."""


class Trial:
    def __init__(self, program, runtime, folder):
        self.program, self.runtime, self.folder = program, runtime, folder
        self.source = folder / f"source{runtime.suffix}"
        self.files, self.checked = 0, set()
        self.begin("export")
        first, *others = (Feed(self.program, sizes) for sizes in self.program.sizes())
        try:
            self.form = runtime.export(self.program, first().values(), self.source, self.rng)
            self.original = runtime(self.source)
        except Exception as error:
            raise Unusable(error) from error
        self.expectations = [self._expectation(first)]
        for feed in others:
            with contextlib.suppress(Unusable):  # The export may have tied a size down.
                self.expectations.append(self._expectation(feed))
        self.feeds = [expectation.feed for expectation in self.expectations]

    def _expectation(self, feed):
        try:
            expectation = Expectation(self.original.behaviour, feed)
        except Exception as error:
            raise Unusable(error) from error
        if not all(tensor.isfinite().all() for tensor in expectation.wanted.values()):
            raise Unusable("a result is not finite")
        return expectation

    def begin(self, command):
        """The choices of a command do not depend on which others ran before it."""
        self.rng = random.Random(f"{self.program.seed} {command}")
        self.transcript, self.fired, self.has_changed = [], set(), False

    def require(self, condition):
        if not condition:
            raise Inapplicable

    def pick(self, choices):
        choices = list(choices)
        self.require(choices)
        return self.rng.choice(choices)

    def path(self, suffix):
        self.files += 1
        return self.folder / f"file{self.files}{suffix}"

    def text(self, content, suffix=".txt"):
        path = self.path(suffix)
        path.write_text(content)
        self.transcript.append(f"echo {shlex.quote(content)} > {path.name}")
        return path

    def gm(self, *words):
        self.transcript.append(shlex.join(["gm", *map(str, words)]).replace(f"{self.folder}/", ""))
        done = subprocess.run([GM, *words], capture_output=True, text=True, check=False)
        if done.returncode == 2 and "gm: error: " in done.stderr:
            raise Refused(done.stderr.partition("gm: error: ")[2].replace(f"{self.folder}/", "").strip())
        if done.returncode != 0:
            raise Mismatch(f"gm ends with status {done.returncode}:\n{done.stderr}")
        return done

    def edit(self, command, *flags, source=None):
        """Returns the path of the result. `warnings` then holds those of the command."""
        source, target, report = source or self.source, self.path(self.runtime.suffix), self.path(".json")
        reporting = ["--report", report] if command in ("rewrite", "simplify") else []
        messages = self.gm(command, source, *flags, *reporting, "-o", target).stderr.splitlines()
        self.warnings = [line for line in messages if line.startswith("gm: warning: ")]
        if reporting:
            self.fired |= {rule["name"] for rule in json.loads(report.read_text())["rules"] if rule["applied"]}
        compared = subprocess.run([GM, "diff", source, target], capture_output=True, check=False)
        self.has_changed |= compared.returncode == 1
        return target

    @functools.cached_property
    def inner_expectations(self):
        return [Expectation(self._inner_tensors, feed) for feed in self.feeds]

    def _inner_tensors(self, feed):
        return self.original.inner_values(list(feed().values()))

    def check(self, path):
        """The file must behave as the original does."""
        if (content := path.read_bytes()) not in self.checked:  # Loading costs most, and many edits change nothing.
            self.check_model(self.runtime(path), self.expectations)
            self.checked.add(content)

    def check_model(self, model, expectations):
        for expectation in expectations:
            expectation.check_all(model.behaviour(expectation.feed))

    def check_against(self, path, change):
        """The file must behave as the original does once `change` has edited that in its runtime."""
        reference = self.runtime(self.source)
        try:
            change(reference)
            expectations = [Expectation(reference.behaviour, feed) for feed in self.feeds]
        except Exception as error:
            raise Mismatch(f"gm made an edit after which the runtime cannot run the original: {error}") from error
        self.check_model(self.runtime(path), expectations)

    def description(self):
        commands = "\n".join(self.transcript)
        return f"{self.program.source()}\nExported to {self.source.name} {self.form}, then:\n\n{commands}"
