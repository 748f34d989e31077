"""What the original model gives, and how closely an edited one must agree.

A fixed tolerance would be too wide for most results, and too narrow where an input has a large mean. So each result
gets its own, from how far it moves when the inputs change by a few units in the last place.
"""

import torch

NUDGE = 3e-7  # Relative. An f32 is rounded by up to 6e-8.
NUDGED_RUNS = 3
MARGIN = 5  # Times the largest move.
FLOOR = 2e-5  # Times the largest number of the result, or 1. It covers the rounding of folded weights.
HALF_PRECISION = 1000  # Times the nudge and the floor, in a program that computes in f16.
SHARING = "shared storage"  # The start of a label.


class Mismatch(AssertionError):
    pass


class Feed:
    """Makes the inputs of a program at one pair of sizes. They are new each time, since a run may write to them."""

    def __init__(self, program, sizes, nudge=0):
        self.program, self.sizes, self.nudge = program, sizes, nudge
        self.coarseness = HALF_PRECISION if "half_precision" in program.traits else 1
        self.make = program.definitions()["inputs"]

    def __call__(self, run=0):
        torch.manual_seed(2 * self.program.seed + run)
        tensors = self.make(*self.sizes)
        if self.nudge:
            torch.manual_seed(self.nudge)
            for tensor in tensors:
                storage = torch.empty(0).set_(tensor.untyped_storage())
                storage *= 1 + NUDGE * self.coarseness * torch.randn_like(storage)
        return dict(zip(self.program.inputs, tensors))

    def nudged(self):
        return [Feed(self.program, self.sizes, nudge + 1) for nudge in range(NUDGED_RUNS)]


def largest(tensor):
    finite = tensor[tensor.isfinite()]
    return finite.abs().max().item() if finite.numel() else 0.0


class Expectation:
    """`observe` takes a Feed, and returns tensors by label."""

    def __init__(self, observe, feed):
        self.feed, self.wanted = feed, observe(feed)
        self.nudged = [observe(each) for each in feed.nudged()]

    def tolerance(self, label):
        wanted = self.wanted[label]
        if not wanted.is_floating_point():
            return 0
        move = max(largest(each[label] - wanted) for each in self.nudged)
        return FLOOR * self.feed.coarseness * max(largest(wanted), 1) + MARGIN * move

    def check(self, got):
        """Compares the labels that `got` has."""
        for label, tensor in got.items():
            if label.startswith(SHARING):  # An output may stop being a view, but must not become one.
                tensor = tensor | self.wanted[label]
            tolerance = self.tolerance(label)
            try:
                torch.testing.assert_close(tensor, self.wanted[label], rtol=0, atol=tolerance, equal_nan=True)
            except AssertionError as error:
                raise Mismatch(f"{label}, at (n, m) = {self.feed.sizes}: {error}") from None

    def check_all(self, got):
        if got.keys() != self.wanted.keys():
            raise Mismatch(f"only one of the models has: {', '.join(sorted(got.keys() ^ self.wanted.keys()))}")
        self.check(got)
