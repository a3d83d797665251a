"""The two kernels that step cells. `gpu/plan.py` chooses between them and gives them their shapes.

A *warp* is 32 GPU threads, called *lanes*, which can read each other's registers by *shuffles*. In
both kernels a lane holds a column of 32-cell words in registers, and gets the cell on each side of
a word from the lanes beside it. The lanes that hold a row form a *ring*.

A ring that is narrower than the board also steps a *halo* of its neighbours' cells, which it does
not store. It holds its cells shifted by half a word, so that one extra lane provides 16 columns of
halo on each side. Each generation makes one more column of the halo wrong. Rows above and below
form a halo in the same way.

`step_windows` keeps a rectangle of cells in registers for all its generations, which suits small
boards. `step_bands` streams a tall strip through a pipeline, and so spends less on the halo.

The rule comes as a `Stencil` of two circuits. `across` reduces each cell and its two horizontal
neighbours to a few words, the row's *summary*. `down` turns the summaries of four rows into the
next generation of the middle two. A rule with two *phases* has two stencils, which apply in turn.
"""

from functools import cache
from itertools import chain, islice

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu.layout import HALO, EdgeHandling

BAND_WORDS = 31  # A band is this many words wide, because the warp's last lane is for the halo.

Row = list[Int]  # a lane's word from each plane, or the words of the row's summary
# These are the lanes to a lane's west and east, or None if both sides have only dead cells.
Ring = tuple[Int, Int] | None


class _LaneColumn:
    """A _LaneColumn emits the code to load, shift and store the 32 columns that a lane holds.

    The lane will store word number `word` of each row. `row_repeater` has a bit at each multiple of
    `width`, so that to multiply by it fills a word with copies of a short row.
    """

    def __init__(
        self, warp: Warp, edges: EdgeHandling, word: Int, ring: Ring, width: Int, row_repeater: Int
    ) -> None:
        self._warp = warp
        self._edges = edges
        self._ring = ring
        self.row_words = (width + 31) >> 5
        halo = HALO if edges.has_halo else 0
        # The lane's first column is `word * 32 - halo`, wrapped without going below zero.
        period = width if edges.wraps_mid_word else self.row_words * 32
        left = (word * 32 + (period - 1) * halo) % period
        # The lane's cells start `_shift` bits into the first of two words, at these byte offsets.
        self._first_offset = (left >> 5) * 4
        self._shift = left.to(32) & 31
        self._second_offset = ((left >> 5) + 1).where((left >> 5) + 1 < self.row_words) * 4
        # On a torus that wraps mid-word, the *seam* is where a row's end meets its start. This is
        # a mask of the bits before the seam, and a factor that moves the row's start past them.
        self._before_seam = warp.low_bit_mask(warp.broadcast(width) - left)
        self._seam_factor = (self._before_seam + 1) * row_repeater

        def mask_before_right_edge(shift: int) -> Int:
            end = warp.broadcast(width + shift)
            return warp.low_bit_mask(end - (word * 32).unsigned_min(end))

        self._store_mask = mask_before_right_edge(0)
        before_right_edge = mask_before_right_edge(halo)
        self._board_mask = before_right_edge & warp.broadcast(-1, 32).where(word > 0, -1 << halo)

    def board_mask(self, y: Int, height: Int) -> Int | None:
        """Return a mask of the lane's cells in row `y` that are on the board. A torus has none."""
        return self._board_mask.where(y < height) if self._edges.has_dead_edges else None

    def load(self, row_address: Int, mask: Int | None) -> Int:
        """Load the lane's 32 cells from one plane of a row."""
        warp = self._warp
        cells = warp.load(row_address + self._first_offset)
        if self._edges.has_halo:
            following = warp.load(row_address + self._second_offset)
            cells = warp.funnel_shift(following, cells, self._shift)
        if self._edges.wraps_mid_word:
            cells = cells & self._before_seam | warp.load(row_address) * self._seam_factor
        return cells & mask if mask else cells

    def word_to_store(self, cells: Int) -> Int:
        """Undo the halo's shift, and clear the bits past the row's end.

        In a ring with a halo, the last lane's result is meaningless and must not be stored.
        """
        if self._edges.has_halo and self._ring:
            cells = self._warp.funnel_shift(self._warp.shuffle(cells, self._ring[1]), cells, HALO)
        return cells & self._store_mask if self._edges.wraps_mid_word else cells

    def summarise(self, stencil: Stencil, row: Row) -> Row:
        """Return the summary of a row."""
        inputs = chain(*map(self._with_neighbours, row[: stencil.visible_planes]))
        return stencil.across.run(list(inputs), self._warp.gate)

    def _with_neighbours(self, cells: Int) -> tuple[Int, Int, Int]:
        """Return three words: the cells' west neighbours, the cells, and their east neighbours."""
        if not self._ring:
            return cells << 1, cells, cells >> 1
        warp = self._warp
        if self._ring[0] is self._ring[1]:  # The ring is this lane alone.
            west = east = cells
        else:
            west, east = (warp.shuffle(cells, lane) for lane in self._ring)
        return warp.funnel_shift(cells, west, 31), cells, warp.funnel_shift(east, cells, 1)


def _step_two_rows(
    warp: Warp, stencil: Stencil, summaries: list[Row], rows: list[Row], masks: list[Int | None]
) -> list[Row]:
    """Return the next generation of two rows, from the summaries of the four rows around them.

    Off the board, only the planes that neighbours can see need to be masked to 0.
    """
    seen = stencil.visible_planes
    words = stencil.down.run([*chain(*summaries), *rows[0][seen:], *rows[1][seen:]], warp.gate)
    return [
        [word & mask if mask and plane < seen else word for plane, word in enumerate(row)]
        for row, mask in zip(_split_rows(words, len(rows[0])), masks, strict=True)
    ]


def _split_rows(words: list[Int], planes: int) -> list[Row]:
    return [words[start : start + planes] for start in range(0, len(words), planes)]


def _next_y(y: Int, height: Int) -> Int:
    """Return the number of the row below, wrapping from the last row to row 0."""
    return (y + 1).where(y + 1 < height)


def step_windows(
    warp: Warp,
    rule: Rule,
    edges: EdgeHandling,
    depth: int,
    is_one_lane_wide: bool,
    *,
    source: Int,
    result: Int,
    width: Int,
    height: Int,
    boards: Int,
    row_repeater: Int,
    generations: Int,
    phase: Int,
    lanes_across: Int,
    lanes_down: Int,
    halo_rows: Int,
    windows_across: Int,
    windows_down: Int,
) -> None:
    """Load rectangular *windows* of the boards into registers, step them, and store them.

    A window is `lanes_across`×`lanes_down` lanes, each of which holds `depth` rows. A warp holds as
    many windows as fit in its 32 lanes. A window's lanes wrap round in both directions, so a window
    that covers a whole board needs no halo, and can run for any number of generations.
    """
    # Find which of the warp's windows (its *slot*) this lane is in, and the four lanes around it.
    lane = warp.lane.to(32)
    window_lanes = lanes_across * lanes_down
    slot = lane // window_lanes
    lane_y, lane_x = lane % window_lanes // lanes_across, lane % lanes_across
    is_top, is_bottom = lane_y.equals(0), lane_y.equals(lanes_down - 1)
    north = (lane + window_lanes).where(is_top, lane) - lanes_across
    south = (lane - window_lanes).where(is_bottom, lane) + lanes_across
    west = (lane + lanes_across).where(lane_x.equals(0), lane) - 1
    east = lane + 1 - (lane_x + 1).where(lane_x.equals(lanes_across - 1))
    ring: Ring = west, east
    if is_one_lane_wide:
        ring = None if edges.has_dead_edges else (lane, lane)

    # Find the window's position on its board. Its *own* cells are those that are not halo.
    slots = warp.broadcast(32) // window_lanes
    window = slots * warp.number + slot
    window_x, window_y = window % windows_across, window // windows_across % windows_down
    board = window // (windows_across * windows_down)
    own_words = lanes_across - (1 if edges.has_halo else 0)
    own_rows = lanes_down * depth - halo_rows * 2
    word = window_x * own_words + lane_x
    column = _LaneColumn(warp, edges, word, ring, width, row_repeater)
    row_bytes = column.row_words * 4
    top = window_y * own_rows
    board_offset = board.unsigned_min(boards - 1) * height * row_bytes
    plane_bytes = boards * height * row_bytes
    lane_top = lane_y.to(64) * depth - halo_rows  # the lane's first row, counted from `top`

    # Load the lane's rows. Adding a multiple of the height keeps the row number from going below 0.
    masks = [column.board_mask((top + lane_top).to(32) + n, height) for n in range(depth)]
    y = ((top + lane_top + halo_rows * height) % height).to(32)
    cells = []
    for mask in masks:
        address = board_offset + source + y.to(64) * warp.broadcast(row_bytes, 32)
        cells += [column.load(address + plane_bytes * n, mask) for n in range(rule.planes)]
        y = _next_y(y, height)

    def step_once(stencil: Stencil, words: list[Int]) -> list[Int]:
        """Emit one generation of a lane's rows, and return their new words."""
        rows = _split_rows(words, rule.planes)
        used = {n for gate in stencil.down.gates for n in gate.operands} | {*stencil.down.outputs}

        @cache
        def summary(n: int) -> Row:
            """Return row `n`'s summary. Rows -1 and `depth` come from the lanes above and below."""
            if 0 <= n < depth:
                return column.summarise(stencil, rows[n])
            # Such a row is the first or the last of the four that `down` takes. Only the words
            # that `down` uses from that row are worth a shuffle.
            neighbour, is_edge, input_row = (north, is_top, 0) if n < 0 else (south, is_bottom, 3)
            offered = summary(n % depth)
            received = [
                warp.shuffle(each, neighbour) if index in used else each
                for index, each in enumerate(offered, input_row * len(offered))
            ]
            return [each.where(~is_edge) for each in received] if edges.has_dead_edges else received

        # Emit these shuffles first, so that their results are ready by the time they are needed.
        summary(-1)
        summary(depth)
        next_rows = []
        for n in range(0, depth, 2):
            summaries = [summary(n + dy) for dy in range(-1, 3)]
            next_rows += _step_two_rows(warp, stencil, summaries, rows[n : n + 2], masks[n : n + 2])
        return list(chain(*next_rows))

    stencils = stencils_for(rule, True)
    with warp.loop(0, generations, 1, cells) as loop:
        is_even = ((phase + loop.index) & 1).equals(0)
        loop.carried = warp.branch_on_phase(is_even, stencils, step_once, loop.carried)

    # Store the window's own cells. The comparison of rows is unsigned, so it skips the top halo.
    is_own = (slot < slots) & (board < boards) & (lane_x < own_words) & (word < column.row_words)
    stored_rows = (warp.broadcast(height) - top).unsigned_min(own_rows).to(32).where(is_own)
    address = board_offset + result + (top + lane_top) * row_bytes + word * 4
    for n, row in enumerate(_split_rows(loop.carried, rule.planes)):
        for plane, each in enumerate(row):
            target = address + plane_bytes * plane
            warp.store(column.word_to_store(each), target, lane_top.to(32) + n < stored_rows)
        address += row_bytes


def step_bands(
    warp: Warp,
    rule: Rule,
    edges: EdgeHandling,
    generations: int,
    *,
    source: Int,
    result: Int,
    width: Int,
    height: Int,
    boards: Int,
    row_repeater: Int,
    bands_across: Int,
    bands_down: Int,
    band_rows: Int,
) -> None:
    """Make each warp step a *band*, BAND_WORDS wide and `band_rows` high, from the first phase.

    The warp walks down its band two rows at a time, and feeds the rows through a pipeline that has
    one *stage* for each generation. A stage remembers the last row that it was given and the last
    two summaries, so its output lags one row behind its input. Only the two ends of a band need
    halo rows, however high the band is.
    """
    lane = warp.lane.to(32)
    stencils = stencils_for(rule, True)
    band_y = warp.number // bands_across  # This counts on from one board to the next.
    board = band_y // bands_down
    word = warp.lane + (warp.number - band_y * bands_across) * BAND_WORDS
    top = (band_y - board * bands_down) * band_rows
    own_rows = (height - top).signed_min(band_rows)
    column = _LaneColumn(warp, edges, word, (lane - 1, lane + 1), width, row_repeater)
    row_words = column.row_words
    row_bytes = row_words * 4
    board_offset = board * height * row_bytes
    plane_bytes = boards * height * row_bytes
    stored_rows = warp.broadcast(own_rows, 32).where((lane < BAND_WORDS) & (word < row_words))
    halo_top = warp.broadcast(top - generations, 32)

    def load_two_rows(y: Int, unwrapped_y: Int) -> tuple[Int, list[Int]]:
        """Return the number of the row after these two, and the words of the two rows."""
        words = []
        for dy in range(2):
            address = y.to(64) * warp.broadcast(row_bytes, 32) + (source + board_offset)
            mask = column.board_mask(unwrapped_y + dy, height)
            y = _next_y(y, height)
            words += [column.load(address + plane_bytes * n, mask) for n in range(rule.planes)]
        return y, words

    y = (warp.broadcast(top + (height - 1) * generations) % height).to(32)  # `halo_top`, wrapped
    y, loaded = load_two_rows(y, halo_top)
    stages = [stencils[n % len(stencils)] for n in range(generations)]
    stage_words = sum(2 * len(stencil.across.outputs) + rule.planes for stencil in stages)
    loaded += [warp.broadcast(0, 32)] * stage_words  # Each stage starts with nothing remembered.
    # The first 2 * generations rows that leave the pipeline are above the band, and are not stored.
    target = word * 4 + (result + board_offset + (top - 2 * generations) * row_bytes)
    with warp.loop(0, own_rows + 2 * generations, 2, [y, target, *loaded]) as loop:
        carried = iter(loop.carried)
        y, target = islice(carried, 2)
        rows = [list(islice(carried, rule.planes)) for _ in range(2)]
        unwrapped_y = halo_top + loop.index
        # Load one iteration ahead, so that the wait for memory overlaps the stepping.
        y, next_carried = load_two_rows(y, unwrapped_y + 2)
        masks = [column.board_mask(unwrapped_y - n, height) for n in range(generations + 1)]
        for n, stencil in enumerate(stages):
            summaries = [list(islice(carried, len(stencil.across.outputs))) for _ in range(2)]
            last_row = list(islice(carried, rule.planes))
            summaries += [column.summarise(stencil, row) for row in rows]
            next_carried += chain(*summaries[2:], rows[1])
            row_masks = [masks[n + 1], masks[n]]
            rows = _step_two_rows(warp, stencil, summaries, [last_row, rows[0]], row_masks)
        for n, row in enumerate(rows):
            is_own = warp.broadcast(loop.index + (n - 2 * generations), 32) < stored_rows
            for plane, each in enumerate(row):
                warp.store(column.word_to_store(each), target + plane_bytes * plane, is_own)
            target += row_bytes
        loop.carried = [y, target, *next_carried]
