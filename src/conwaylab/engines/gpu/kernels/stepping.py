"""The two kernels that step cells. `plan` chooses between them and gives them their shapes.

In both, a lane holds a column of words in registers, and gets the bit on each side from the lanes
beside it. Those lanes form a ring. Where that is narrower than the board, it holds its cells
shifted by half a word, so that one spare lane gives it a margin on both sides. Each generation
spoils one more column of that margin.
"""

from collections.abc import Sequence
from functools import cache

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu.layout import MARGIN, Edges

Row = list[Int]  # a word for each plane, or the signals that `across` makes of them


class _Column:
    """A lane's 32 columns, which end up as word number `word` of each row.

    `ring` is the lanes to its west and east, or None if there is nothing but dead cells there.
    """

    def __init__(
        self,
        warp: Warp,
        edges: Edges,
        word: Int,
        ring: tuple[Int, Int] | None,
        width: Int,
        copies: Int,
    ) -> None:
        self._warp, self._edges, self._ring = warp, edges, ring
        self.words = words = (width + 31) >> 5
        margin, lap = MARGIN * edges.has_margin, width if edges.is_ragged else words * 32
        left = (word * 32 + (lap - 1) * margin) % lap
        self._first, self._shift = (left >> 5) * 4, left.to(32) & 31
        self._second = ((left >> 5) + 1).where((left >> 5) + 1 < words) * 4
        # Past the end of a ragged row comes its start again, more than once if the row is short.
        self._before_seam = warp.low_bit_mask(warp.broadcast(width) - left)
        self._after_seam = (self._before_seam + 1) * copies

        def on_board(offset: int) -> Int:
            end = warp.broadcast(width + offset)
            return warp.low_bit_mask(end - (word * 32).unsigned_min(end))

        self._kept = on_board(0)
        self._wall = on_board(margin) & warp.broadcast(-1, 32).where(word > 0, -1 << margin)

    def wall(self, y: Int, height: Int) -> Int | None:
        """The cells of a row that can live, if that is not all."""
        return self._wall.where(y < height) if self._edges.is_walled else None

    def fetch(self, row: Int, wall: Int | None) -> Int:
        warp, edges = self._warp, self._edges
        cells = warp.load(row + self._first)
        if edges.has_margin:
            cells = warp.funnel_shift(warp.load(row + self._second), cells, self._shift)
        if edges.is_ragged:
            cells = cells & self._before_seam | warp.load(row) * self._after_seam
        return cells & wall if wall else cells

    def aligned(self, cells: Int) -> Int:
        """The word to store. The last lane of a ring with a margin has none."""
        if self._edges.has_margin and self._ring:
            cells = self._warp.funnel_shift(self._warp.shuffle(cells, self._ring[1]), cells, MARGIN)
        return cells & self._kept if self._edges.is_ragged else cells

    def signals(self, stencil: Stencil, row: Row) -> Row:
        threes = [each for cells in row[: stencil.seen_planes] for each in self._three(cells)]
        return stencil.across.run(threes, self._warp.gate)

    def _three(self, cells: Int) -> tuple[Int, Int, Int]:
        if not self._ring:
            return cells << 1, cells, cells >> 1
        warp, (west, east) = self._warp, self._ring
        if self._edges.has_margin or self._edges.is_walled or west is not east:
            west, east = warp.shuffle(cells, west), warp.shuffle(cells, east)
        else:
            west = east = cells
        return warp.funnel_shift(cells, west, 31), cells, warp.funnel_shift(east, cells, 1)


def _two_rows(
    warp: Warp,
    stencil: Stencil,
    signals: Sequence[Row],
    rows: Sequence[Row],
    walls: Sequence[Int | None],
) -> list[Row]:
    """The next generation of two rows, given the signals of the four rows about them."""
    seen, planes = stencil.seen_planes, len(rows[0])
    inputs = [*(each for row in signals for each in row), *rows[0][seen:], *rows[1][seen:]]
    cells = stencil.down.run(inputs, warp.gate)
    return [
        [each & wall if wall and n < seen else each for n, each in enumerate(row)]
        for row, wall in zip(_split(cells, planes), walls, strict=True)
    ]


def _split(words: Sequence[Int], length: int) -> list[Row]:
    return [list(words[start : start + length]) for start in range(0, len(words), length)]


def _joined(rows: Sequence[Row]) -> list[Int]:
    return [word for row in rows for word in row]


def _below(y: Int, height: Int) -> Int:
    return (y + 1).where(y + 1 < height)


def windows(
    warp: Warp,
    rule: Rule,
    edges: Edges,
    depth: int,
    is_one_lane: bool,
    *,
    source: Int,
    result: Int,
    width: Int,
    height: Int,
    boards: Int,
    copies: Int,
    generations: Int,
    phase: Int,
    lanes_across: Int,
    lanes_down: Int,
    margin_rows: Int,
    windows_across: Int,
    windows_down: Int,
) -> None:
    """Step windows that stay in registers, each a block of lanes with `depth` rows in a lane.

    A window wraps round both ways. So one that is a whole board can go on for any time.
    """
    lane, size = warp.lane.to(32), lanes_across * lanes_down
    slot, level, place = lane // size, lane % size // lanes_across, lane % lanes_across
    is_top, is_bottom = level.equals(0), level.equals(lanes_down - 1)
    above = (lane + size).where(is_top, lane) - lanes_across
    below = (lane - size).where(is_bottom, lane) + lanes_across
    west = (lane + lanes_across).where(place.equals(0), lane) - 1
    east = lane + 1 - (place + 1).where(place.equals(lanes_across - 1))
    ring = (west, east) if not is_one_lane else None if edges.is_walled else (lane, lane)

    slots = warp.broadcast(32) // size
    window = slots * warp.number + slot
    strip, band = window % windows_across, window // windows_across % windows_down
    board = window // (windows_across * windows_down)
    own_words, own_rows = lanes_across - int(edges.has_margin), lanes_down * depth - margin_rows * 2
    word = strip * own_words + place
    column = _Column(warp, edges, word, ring, width, copies)
    pitch, top = (column.words * 4), band * own_rows
    start, plane_bytes = board.unsigned_min(boards - 1) * height * pitch, boards * height * pitch
    offset = level.to(64) * depth - margin_rows

    walls = [column.wall((top + offset).to(32) + n, height) for n in range(depth)]
    y, cells = ((top + offset + margin_rows * height) % height).to(32), []
    for wall in walls:
        row = start + source + y.to(64) * warp.broadcast(pitch, 32)
        cells += [column.fetch(row + plane_bytes * n, wall) for n in range(rule.planes)]
        y = _below(y, height)

    def generation(stencil: Stencil, now: list[Int]) -> list[Int]:
        rows = _split(now, rule.planes)
        used = {n for gate in stencil.down.gates for n in gate.operands} | {*stencil.down.outputs}

        @cache
        def signals(n: int) -> Row:
            if 0 <= n < depth:
                return column.signals(stencil, rows[n])
            origin, is_edge, first = (above, is_top, 0) if n < 0 else (below, is_bottom, 3)
            theirs = signals(n % depth)
            passed = [
                warp.shuffle(each, origin) if index in used else each
                for index, each in enumerate(theirs, first * len(theirs))
            ]
            return [each.where(~is_edge) for each in passed] if edges.is_walled else passed

        signals(-1), signals(depth)  # asked for first, to be there by the time they are needed
        following = []
        for n in range(0, depth, 2):
            near = [signals(n + step) for step in range(-1, 3)]
            following += _two_rows(warp, stencil, near, rows[n : n + 2], walls[n : n + 2])
        return _joined(following)

    with warp.loop(0, generations, 1, cells) as turn:
        is_even = (phase + turn.index & 1).equals(0)
        turn.carried = warp.branch_on_phase(
            is_even, stencils_for(rule, True), generation, turn.carried
        )

    is_own = (slot < slots) & (board < boards) & (place < own_words) & (word < column.words)
    count = (warp.broadcast(height) - top).unsigned_min(own_rows).to(32).where(is_own)
    address = start + result + (top + offset) * pitch + word * 4
    for n, planes in enumerate(_split(turn.carried, rule.planes)):
        for plane, each in enumerate(planes):
            at = address + plane_bytes * plane
            warp.store(column.aligned(each), at, offset.to(32) + n < count)
        address += pitch


def bands(
    warp: Warp,
    rule: Rule,
    edges: Edges,
    generations: int,
    *,
    source: Int,
    result: Int,
    width: Int,
    height: Int,
    boards: Int,
    copies: Int,
    strips: Int,
    bands_down: Int,
    band_rows: Int,
) -> None:
    """Walk down a band of 31 words, two rows at a time, from an even generation.

    The rows pass through one stage for each generation. A stage remembers the two rows before, so
    it gives rows that are one behind those that it gets. Only a band's ends are stepped in vain.
    """
    lane, phases = warp.lane.to(32), stencils_for(rule, True)
    line = warp.number // strips
    board = line // bands_down
    word = warp.lane + (warp.number - line * strips) * 31
    top = (line - board * bands_down) * band_rows
    count = (height - top).signed_min(band_rows)
    column = _Column(warp, edges, word, (lane - 1, lane + 1), width, copies)
    pitch = column.words * 4
    start, plane_bytes = board * height * pitch, boards * height * pitch
    own_rows = warp.broadcast(count, 32).where((lane < 31) & (word < column.words))
    first = warp.broadcast(top - generations, 32)

    def fetch(y: Int, row_number: Int) -> tuple[Int, list[Int]]:
        cells = []
        for n in range(2):
            row = y.to(64) * warp.broadcast(pitch, 32) + (source + start)
            wall, y = column.wall(row_number + n, height), _below(y, height)
            cells += [column.fetch(row + plane_bytes * n, wall) for n in range(rule.planes)]
        return y, cells

    y, fetched = fetch((warp.broadcast(top + (height - 1) * generations) % height).to(32), first)
    widths = [len(phases[n % len(phases)].across.outputs) for n in range(generations)]
    memory = [warp.broadcast(0, 32)] * sum(2 * each + rule.planes for each in widths)
    target = word * 4 + (result + start + (top - 2 * generations) * pitch)
    with warp.loop(0, count + 2 * generations, 2, [y, target, *fetched, *memory]) as turn:
        y, target, *rest = turn.carried
        kept, row_number = iter(rest), first + turn.index
        rows = [[next(kept) for _ in range(rule.planes)] for _ in range(2)]
        y, remembered = fetch(y, row_number + 2)
        walls = [column.wall(row_number - n, height) for n in range(generations + 1)]
        for stage, signal_count in enumerate(widths):
            stencil = phases[stage % len(phases)]
            *old, last = (
                [next(kept) for _ in range(n)] for n in (*[signal_count] * 2, rule.planes)
            )
            new = [column.signals(stencil, row) for row in rows]
            remembered += _joined([*new, rows[1]])
            masks = walls[stage + 1], walls[stage]
            rows = _two_rows(warp, stencil, old + new, (last, rows[0]), masks)
        for n, planes in enumerate(rows):
            is_own = warp.broadcast(turn.index + (n - 2 * generations), 32) < own_rows
            for plane, each in enumerate(planes):
                warp.store(column.aligned(each), target + plane_bytes * plane, is_own)
            target += pitch
        turn.carried = [y, target, *remembered]
