"""Counts what a run has covered, and what it had to leave out."""

import collections
import re


class Coverage:
    def __init__(self):
        self.programs = 0
        self.traits = collections.Counter()
        self.compared = collections.Counter()  # By command, the results that agreed with the original.
        self.changed = collections.Counter()  # Those of them that were another model than the original.
        self.rules = set()  # The rules and passes that applied in such results.
        self.unusable = []
        self.refusals = []

    def add_program(self, trial):
        self.programs += 1
        self.traits.update(trial.program.traits)
        self.traits["second_size"] += len(trial.feeds) > 1

    def add_result(self, command, trial):
        self.compared[command] += 1
        self.changed[command] += trial.has_changed
        self.rules |= trial.fired

    def uses(self, command):
        """How often it gave a changed model that agreed. Converting is meant to change nothing."""
        return self.compared[command] if command == "convert" else self.changed[command]

    def gaps(self, commands, traits, rules):
        """What of these has not been tested yet. A rule goes by a regular expression for its start."""
        gaps = [f"{command} changed no model" for command in commands if not self.uses(command)]
        gaps += [f"no program had {trait}" for trait in traits if not self.traits[trait]]
        applied = "\n".join(self.rules)
        return gaps + [f"no rule {start} applied" for start in rules if not re.search(f"^{start}", applied, re.M)]

    def summary(self):
        lines = [f"{self.programs} programs, {self.compared.total()} equal results, {self.changed.total()} changed"]
        for title, reasons in (("unusable programs", self.unusable), ("refusals", self.refusals)):
            lines.append(f"{len(reasons)} {title}")
            lines += [f"  {reason.splitlines()[0][:200]}" for reason in sorted(reasons)]
        return "\n".join(lines)
