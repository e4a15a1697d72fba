"""What the programs of one story have in common: the flags of its build, and the features that it may use."""

from dataclasses import dataclass, field, fields
from random import Random

from dgz.options import HEAP_SIZES, STACK_SIZES, Options
from tests.fuzz.counts import RandomCounts
from tests.fuzz.strains import strain

# Programs in one story share the code of closures and built-ins, which is then less specialised.
STORY_SIZES = [25, 4, 25, 1, 25, 20]
# A story leaves out the support for a feature that none of its programs uses.
FEATURES = {"words": 0.75, "endings": 0.8, "styles": 0.6, "colours": 0.4, "system": 0.4, "collect words": 0.8}
LARGEST_HEAP = HEAP_SIZES["heap"][-1]
MOST_WORDS_OF_HEAPS = 26_000  # of the 32,768 that can be addressed


@dataclass(frozen=True)
class Setting:
    options: Options = field(default_factory=Options)
    features: frozenset = frozenset(FEATURES)
    thresholds: dict = field(default_factory=dict)
    spare_words: int = 0  # these two move the borders between the kinds of value
    spare_objects: int = 0

    @property
    def makes_words(self):
        return "words" in self.features

    @property
    def is_ordinary(self):
        """Whether an author's optimised build could be like this."""
        return self.options.optimise and not self.options.collect_always and not self.thresholds

    def __str__(self):
        options = self.options
        changed = [
            f"{each.name}={getattr(options, each.name)}"
            for each in fields(options)
            if getattr(options, each.name) != getattr(Options(), each.name) and each.name not in HEAP_SIZES
        ]
        changed += [f"{name}={value}" for name, value in self.thresholds.items()]
        return " ".join([f"-H {options.heap} -A {options.aux} -L {options.long_term}", *changed])


def stories(seeds):
    """Divides a range of seeds into stories, at borders that do not depend on it. Yields (setting, seeds)."""
    start = seeds.start - seeds.start % sum(STORY_SIZES)
    while start < seeds.stop:
        for size in STORY_SIZES:
            if wanted := range(max(start, seeds.start), min(start + size, seeds.stop)):
                yield setting_of(start), wanted
            start += size


def setting_of(seed):
    random = Random(f"setting {seed}")
    features = {name for name, share in FEATURES.items() if random.random() < share}
    heaps = _heaps(random)
    if heaps["heap"] == LARGEST_HEAP and random.random() < 0.7:
        features.discard("words")  # or else the limit is lower
    mode = random.choices(["ordinary", "strained", "-O0"], [11, 7, 2])[0]
    options = Options(
        **heaps,
        format=random.choice(["z8", "z8", "z5"]),
        optimise=mode != "-O0",
        collect_always=mode == "strained" and random.random() < 0.7,
        share_code=random.random() < 0.3,  # it takes a third of the time
        stack=STACK_SIZES[0] if mode == "strained" and random.random() < 0.5 else Options.stack,
        optimize_alphabet=random.random() < 0.1,
        smallest=Random(f"smallest {seed}").random() < 0.15,
        counts=RandomCounts(seed) if Random(f"counts {seed}").random() < 0.35 else None,
    )
    return Setting(
        options,
        frozenset(features),
        strain(seed) if mode == "strained" else {},
        spare_words=random.choice([0, 0, 0, 300]),
        spare_objects=250 if random.random() < 0.05 else 0,
    )


def _heaps(random):
    def between(low, high):
        return round(low * (high / low) ** random.random())

    size = random.choices(["default", "tiny", "small", "any", "largest"], [5, 3, 4, 4, 3])[0]
    if size == "default":
        return {"heap": 1000, "aux": 500, "long_term": 500}
    if size == "tiny":
        return {"heap": between(HEAP_SIZES["heap"][0], 120), "aux": between(10, 400), "long_term": between(10, 200)}
    if size == "small":
        return {"heap": between(150, 800), "aux": between(60, 600), "long_term": between(60, 800)}
    heap = LARGEST_HEAP if size == "largest" else between(500, LARGEST_HEAP)
    room = (MOST_WORDS_OF_HEAPS - heap) // 2
    return {"heap": heap, "aux": between(60, room), "long_term": between(400, room)}
