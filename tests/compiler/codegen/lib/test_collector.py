from hypothesis import given, settings, strategies

from tests.compiler.codegen.lib import model
from tests.compiler.codegen.lib.bench import AUX, HEAP, SPACE, TO_EXTENDED, TO_REFERENCE, Bench
from tests.compiler.codegen.lib.model import NIL, Pair, Variable, list_of, renamed


class Region:
    """A heap with an older part, and a region that begins where that ends."""

    def __init__(self, older_words=0):
        self.bench = bench = Bench()
        bench.allocate(*[bench.put(NIL)] * older_words)
        self.older = [bench.put(Variable(name)) for name in "XYZ"]
        self.older.append(bench.put(Pair(Variable("X"), model.LAMPS)))
        self.top, self.mark = bench["heap"], bench["trail"]

    def collect(self, roots, routine="reclaim"):
        for index, root in enumerate(roots):
            self.bench.poke("ROOTS", index, root)
        for index, value in enumerate(self.older):
            self.bench.poke("OPEN_INPUTS", index, value)
        self.bench.call(routine, self.top, self.mark, len(roots), len(self.older))
        return [self.bench.peek("ROOTS", index) for index in range(len(roots))]

    def picture(self, roots):
        """All that the roots and the older cells lead to, with its sharing and cycles, but not its addresses."""
        numbers, nodes = {}, []

        def number(value):
            while value >= SPACE.first_reference and self.bench.cell(value) != value:
                value = self.bench.cell(value)
            if SPACE.first_word <= value <= SPACE.nil:
                return ("atom", value)
            if value not in numbers:
                numbers[value] = len(nodes)
                nodes.append(value)
            return numbers[value]

        found, words = [number(value) for value in [*roots, *self.older]], set()
        for value in nodes:
            if value >= SPACE.first_reference:
                found.append("variable")
                words.add(value - TO_REFERENCE)
            else:
                place = value if value > SPACE.nil else value - TO_EXTENDED
                assert place >= self.bench["heap"]
                found.append((value > SPACE.nil, *(number(self.bench.peek("HEAD", place + part)) for part in (0, 1))))
                words |= {place, place + 1}
        return found, sum(word < self.top for word in words)


def fill(region, random, boundary=0):
    """Builds and binds at random, and returns every value that it has made."""
    bench = region.bench
    values = [*region.older, bench.put(1), bench.put(NIL), bench.put(model.Static(list_of([1, model.LAMPS])))]
    for _ in range(random.randrange(70)):
        first, second = random.choice(values), random.choice(values[-4:])
        match random.randrange(8):
            case 0:
                values.append(bench.call("new_variable"))
            case 1:
                values.append(bench.put(random.choice(model.EXTENDED_WORDS)))
            case 2 if pair := bench.call("as_pair", first, boundary):
                values.append(bench.peek(random.choice(["HEAD", "TAIL"]), pair))  # may be a variable inside the pair
            case 3:
                variable, value = bench.call("deref", first), bench.call("deref", second)
                if variable >= SPACE.first_reference and variable != value:
                    bench.call("bind", variable, second, boundary)
            case 4:
                bench.allocate(*(random.randrange(0x10000) for _ in range(random.randint(1, 8))))  # a dead frame
            case _:
                values.append(bench.call("cons", first, second))
    return values


@settings(max_examples=300)
@given(strategies.randoms(use_true_random=True), strategies.integers(0, 17))
def test_a_collection_keeps_exactly_what_can_be_reached(random, older_words):
    region = Region(older_words)
    bench, values = region.bench, fill(region, random)
    roots = random.choices(values, k=random.randrange(5))
    picture, live_words = region.picture(roots)
    roots = region.collect(roots)
    assert region.picture(roots) == (picture, live_words)
    assert region.top - bench["heap"] == live_words
    assert region.collect(roots) == roots
    bench.call("undo_trail", region.mark)
    assert [bench.cell(variable) for variable in region.older[:3]] == region.older[:3]


@settings(max_examples=200)
@given(strategies.randoms(use_true_random=True), strategies.integers(0, 40))
def test_a_collection_finds_older_variables_that_are_not_on_the_trail(random, padding):
    region = Region(padding)
    bench = region.bench
    cycle = bench.call("new_variable")
    shared = bench.call("cons", bench.put(Variable("deep")), cycle)
    for _ in range(random.randrange(30)):
        shared = bench.call("cons", shared, shared)
    bench.call("bind", cycle, shared, SPACE.first_static)
    region.older.append(shared)
    region.top = bench["heap"]
    deep = bench.put(Variable("deep"))
    bench.put(list_of(range(3)))
    bench.call("bind", deep, bench.put(list_of([1, 2])), SPACE.first_static)
    roots = random.choices(fill(region, random, SPACE.first_static), k=2)
    assert bench["trail"] == region.mark
    picture, live_words = region.picture(roots)
    assert region.picture(region.collect(roots)) == (picture, live_words)
    assert region.top - bench["heap"] == live_words


@settings(max_examples=200)
@given(strategies.randoms(use_true_random=True), strategies.integers(0, 24), strategies.integers(0, 24))
def test_a_collection_with_little_room_to_work_in_harms_nothing(random, free_words, free_aux):
    region = Region()
    bench, values = region.bench, fill(region, random)
    roots = random.choices(values[-6:], k=3)
    bench.leave_free(min(free_words, bench["heap"] - SPACE.first_pair - 1))
    bench["aux"] = bench["trail"] - free_aux
    guards = [("HEAD", bench["heap_floor"] - 1), ("AUX", bench["aux"] - 1)]
    for guard in guards:
        bench.poke(*guard, 1234)
    picture = region.picture(roots)
    assert region.picture(region.collect(roots)) == picture
    assert [bench.peek(*guard) for guard in guards] == [1234, 1234]


def test_the_trail_keeps_only_older_cells():
    region = Region()
    bench = region.bench
    for variable in (bench.put(Variable("young")), region.older[1], bench.put(Variable("also young"))):
        bench.call("bind", variable, bench.put(1))
    bench.call("tidy_trail", region.top, region.mark)
    assert (bench["trail"], bench.peek("AUX", AUX - 1)) == (AUX - 1, region.older[1] - TO_REFERENCE)


def test_a_loop_that_keeps_little_runs_for_ever_and_seldom_collects():
    region = Region()
    bench, kept, collections = region.bench, region.bench.put(NIL), 0
    for turn in range(200):
        bench.put(list_of(range(10)))
        bench.call("bind", bench.call("new_variable"), kept)
        kept = bench.put(list_of([turn, Variable("X")]))
        if bench["heap"] < bench["collect_below"]:
            before = bench.used
            kept = bench.call("collect_around", region.top, region.mark, kept)
            collections += bench.used < before
    assert renamed(bench.get(kept)) == renamed(list_of([199, Variable("X")]))
    assert 0 < collections <= 200 * 25 // (HEAP // 4)


def test_a_result_is_collected_only_if_it_has_left_much_behind():
    for garbage, is_collected in ((5, False), (HEAP // 5, True)):
        region = Region()
        region.bench.put(list_of(range(garbage)))
        result = region.bench.call("collect_around_result", region.top, region.mark, region.bench.put(list_of([7])))
        assert region.bench.get(result) == list_of([7])
        assert (region.top - region.bench["heap"] == 2) == is_collected
