"""Counts that no play gave: whatever they say, a story must print the same."""

from random import Random

from dgz.counts import BlockCount, Counts

TURNS = 1000


class RandomCounts(Counts):
    """Each answer depends only on the seed and the question."""

    def __init__(self, seed):
        super().__init__(TURNS, events={"seed": seed}, blocks={})

    def __eq__(self, other):
        return repr(self) == repr(other)

    def __hash__(self):
        return hash(repr(self))

    def __repr__(self):
        return f"RandomCounts({self.events['seed']})"

    def _per_turn(self, key):
        return Random(f"{self} {key}").choice([0, 0, 0.002, 0.1, 1, 30, 5000])

    def of_routine(self, fingerprint, block_count):
        random = Random(f"{self} {fingerprint}")
        if random.random() < 0.1:
            return None
        # Some routines change their heat at every block, and others seldom.
        restlessness = random.choice([1, 0.3, 0.05])
        counts = []
        for _ in range(block_count):
            if not counts or random.random() < restlessness:
                turns = random.choice([0, 0, 3, 30, TURNS])
                count = BlockCount(turns * random.choice([1, 2, 50]), turns, random.randrange(TURNS))
            counts.append(count)
        return counts
