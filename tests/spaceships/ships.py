"""Random rules, and ways to list and check ships, that the tests of this folder share."""

from contextlib import suppress

from conwaylab.solve.box_search import BoxSearch
from conwaylab.solve.discovery import Discovery
from conwaylab.solve.jobs import run_job
from conwaylab.solve.specification import Specification
from conwaylab.system.deadline import Deadline
from tests.support import oracle

# These are indexed by the number of live neighbours.
BIRTH_CHANCES = 0, 0.05, 0.3, 0.5, *[0.3] * 5
SURVIVAL_CHANCES = 0.2, 0.3, 0.5, 0.5, *[0.3] * 5


class Enough(Exception):
    pass


class RandomRule:
    """A rule whose fates are drawn as they are first needed, unless they have been set."""

    def __init__(self, rng, is_mirrored):
        self.rng, self.is_mirrored, self.fates = rng, is_mirrored, {}

    def key(self, nine):
        nine = tuple(map(int, nine))
        return min(nine, nine[2::-1] + nine[5:2:-1] + nine[:5:-1]) if self.is_mirrored else nine

    def __call__(self, nine):
        chances = SURVIVAL_CHANCES if nine[4] else BIRTH_CHANCES
        is_alive = self.rng.random() < chances[sum(nine) - nine[4]]
        return self.fates.setdefault(self.key(nine), is_alive)

    def plant(self, cells, successor):
        """Make some cells step to others, and return whether that agrees with the earlier fates."""
        near = {(x + dx, y + dy) for x, y in cells for dx, dy in oracle.AROUND}
        for x, y in sorted(near):
            key = self.key([(x + dx, y + dy) in cells for dx, dy in oracle.AROUND])
            if self.fates.setdefault(key, (x, y) in successor) != ((x, y) in successor):
                return False
        return successor <= near


def planted_ship(rng, period, move, symmetry):
    """Return a random rule's function and the width of a ship in it, or None if none turns up."""
    axis = {"D2_+1": 0, "D2_+2": -1, "gutter": -2, "glide": rng.choice([1, 2])}.get(symmetry)
    for _ in range(3000):
        rule = RandomRule(rng, is_mirrored=symmetry != "C1" or rng.random() < 0.3)
        cells = {(rng.randrange(3), rng.randrange(3)) for _ in range(rng.randint(2, 6))}
        if symmetry not in ("C1", "glide"):
            cells |= {(axis - x, y) for x, y in cells}
        steps, goal = period, {(x + move[0], y + move[1]) for x, y in cells}
        if symmetry == "glide":
            steps, goal = period // 2, {(axis - x, y + move[1] // 2) for x, y in cells}
        if rule.plant(oracle.step(cells, steps - 1, rule), goal):
            *phases, last = phases_of(cells, period, rule)
            xs = [x for phase in phases for x, _ in phase]
            is_full_period = oracle.normalised(cells) not in map(oracle.normalised, phases[1:])
            if is_full_period and has_symmetry([*phases, last], symmetry, move):
                return rule, max(xs) - min(xs) + 1
    return None


def phases_of(cells, period, fate):
    phases = [set(cells)]
    for _ in range(period):
        phases.append(oracle.step(phases[-1], 1, fate))
    return phases


def has_symmetry(phases, symmetry, move):
    """Return whether a ship's phases, over a period inclusive, have a mirror along the y axis."""
    xs = [x for phase in phases for x, _ in phase]
    total = min(xs) + max(xs)
    image = {(total - x, y) for x, y in phases[0]}
    if symmetry == "glide":
        return phases[len(phases) // 2] == {(x, y + move[1] // 2) for x, y in image}
    if symmetry == "gutter" and total // 2 in xs:
        return False
    return symmetry == "C1" or (image == phases[0] and total % 2 == (symmetry == "D2_+2"))


def assert_is_answer(cells, size, period, move, symmetry="C1", fate=oracle.LIFE):
    """Assert that cells keep within a size and a symmetry, and first repeat after the period."""
    phases = phases_of(cells, period, fate)
    assert phases[0] and phases[-1] == {(x + move[0], y + move[1]) for x, y in phases[0]}
    assert oracle.normalised(phases[0]) not in map(oracle.normalised, phases[1:-1])
    for x, y in set().union(*phases[:-1]):
        assert 0 <= x < (size[0] or x + 1) and 0 <= y < (size[1] or y + 1)
    if not size[0] or (size[1] and move[0]):
        phases, move = [{(y, x) for x, y in phase} for phase in phases], move[::-1]
    assert has_symmetry(phases, symmetry, move)


def by_solver(size, period, move, rule, symmetry="C1", count=1):
    """Return up to `count` patterns that the SAT solver alone finds in a box."""
    found = []

    def report(cells):
        found.append(cells)
        if len(found) == count:
            raise Enough

    wanted = Specification(size, period, move, rule, symmetry)
    with suppress(Enough):
        run_job(BoxSearch(wanted, report, 1, 1 << 30).whole_box(), Deadline(100))
    return found


def finished(size, period, move, rule="B3/S23", symmetry="C1", count=1, **options):
    """Return a Discovery that has been run, and its caveat."""
    discovery = Discovery(Specification(size, period, move, rule, symmetry), count, **options)
    return discovery, discovery.search(Deadline(100))
