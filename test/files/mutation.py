"""Seeded damage to a good input, for fuzzing the readers."""

import random

FRAGMENTS = [
    *(bytes([byte]) for byte in b"[]{},;:#\"'-+.e \t\r\n\x00\x1b\xff0189"),
    *b"nan inf 1e999 null true [] {} [[ ]] &a *a !!python/name:os.getcwd".split(),
]


def mutations(original, count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        data = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data) + 1)
            end = start + rng.choice([0, 0, 1, 1, 1, 3, 12, len(data)])
            data[start:end] = rng.choice([b"", rng.choice(FRAGMENTS), rng.choice(FRAGMENTS)])
        yield bytes(data)
