"""Makes the program of a seed."""

import random
import re

from . import fusable, inputs, plumbing
from .program import Program
from .writer import Writer

MOTIFS = fusable.MOTIFS + plumbing.MOTIFS
COMMON_PLUMBING = [plumbing.moves, plumbing.idle_call, plumbing.view]
ATTEMPTS = 6


def empty_program(seed, rng):
    """The seed picks the kinds in turn, so that a few seeds in a row have them all."""
    has_one, is_dynamic = seed % 4 == 1, seed % 3 == 2
    shape = inputs.random_shape(rng, has_one, is_dynamic)
    kinds = [inputs.KINDS[seed % len(inputs.KINDS)]] + rng.choices(inputs.KINDS[:-1], k=rng.randrange(3))
    program = Program(seed, shape, {f"x{index}": kind(shape, rng) for index, kind in enumerate(kinds)})
    program.traits = {kind.__name__ for kind in kinds} | ({"size_of_one"} if has_one else set())
    return program


def dealt(deck, count, seed):
    """Each seed takes the next cards, and an empty deck is shuffled anew. So a few seeds in a row have every motif."""
    for position in range(count * seed, count * (seed + 1)):
        shuffles, index = divmod(position, len(deck))
        yield random.Random(shuffles).sample(deck, len(deck))[index]


def motifs_of(seed, rng):
    motifs = [*dealt(fusable.MOTIFS, 4, seed), *dealt(plumbing.MOTIFS, 2, seed), rng.choice(COMMON_PLUMBING)]
    if seed % 7 == 3:  # Only a few programs have it, since it widens the tolerance of all their results.
        motifs.append(fusable.half_precision)
    rng.shuffle(motifs)
    return motifs


def generate(seed, is_onnx):
    rng = random.Random(f"{seed} {is_onnx}")
    writer = Writer(empty_program(seed, rng), rng, is_onnx)
    arguments, results = list(writer.values), []
    for motif in motifs_of(seed, rng):
        for _ in range(ATTEMPTS):
            x = rng.choice(rng.choice([arguments, results[-1:], results[-1:], writer.values]) or arguments)
            if result := writer.attempt(motif, x):
                results.append(result)
                break

    program = writer.finish()
    body = "\n".join(program.body)
    unread = [value for value in results if not re.search(rf" = .*\b{value}\b", body)]
    program.outputs = list(dict.fromkeys(value.name for value in [*unread, results[-1], rng.choice(writer.values)]))
    return program
