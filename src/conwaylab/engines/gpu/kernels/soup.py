"""The same random cells as `core.operations.soup`, each lane leaping to its own place in PCG64's
stream.
"""

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.core.operations.soup import CHUNK_WORDS

WARP_WORDS = 1 << 10  # it divides a chunk

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645

# Some steps of the generator, which take a state to `state * factor + term`.
Leap = tuple[Int, Int]


def soup(
    warp: Warp,
    *,
    state_low: Int,
    state_high: Int,
    increment_low: Int,
    increment_high: Int,
    digits: Int,
    digit_count: Int,
    start: Int,
    left: Int,
    top: Int,
    width: Int,
    count: Int,
    result: Int,
    words: Int,
) -> None:
    """Add a soup of `count` 64-bit words to a board. Each word begins as `start`, and takes in a
    random one for each of the density's `digits`, from the lowest.
    """
    seed = warp.broadcast(state_high, 128) << 64 | state_low
    step = (
        warp.broadcast(_MULTIPLIER, 128),
        warp.broadcast(increment_high, 128) << 64 | increment_low,
    )
    first, row_words = warp.number * WARP_WORDS, (width + 63) >> 6
    chunk = first & -CHUNK_WORDS
    length = warp.broadcast(count - chunk).unsigned_min(CHUNK_WORDS)
    drawn = warp.lane + (chunk * digit_count + first - chunk + 1)
    next_word, next_digit = _repeated(warp, step, warp.broadcast(32)), _repeated(warp, step, length)
    with warp.loop(0, WARP_WORDS, 32, [_after(seed, _repeated(warp, step, drawn))]) as turn:
        with warp.loop(0, digit_count, 1, [*turn.carried, warp.broadcast(start)]) as digit:
            state, cells = digit.carried
            random, is_one = _output(state), warp.broadcast(digits >> digit.index & 1) > 0
            digit.carried = [
                _after(state, next_digit),
                (cells | random).where(is_one, cells & random),
            ]
        number = warp.lane + (first + turn.index)
        x, y = number % row_words * 64, number // row_words + top
        on_board = (warp.broadcast(1, 128) << (warp.broadcast(width) - x).unsigned_min(64)) - 1
        placed = (on_board & digit.carried[1]).where(number < count) << (left & 31)
        for n in range(3):
            word, address = (placed >> 32 * n).to(32), y * words + (x + left >> 5) + n
            warp.atomic_or(word, address * 4 + result, word > 0)
        turn.carried = [_after(turn.carried[0], next_word)]


def _after(state: Int, leap: Leap) -> Int:
    return state * leap[0] + leap[1]


def _repeated(warp: Warp, leap: Leap, times: Int) -> Leap:
    with warp.loop(0, 48, 1, [warp.broadcast(1, 128), warp.broadcast(0, 128), *leap]) as bit:
        factor, term, *doubling = bit.carried
        leap, is_set = (doubling[0], doubling[1]), times >> bit.index & 1 > 0
        bit.carried = [
            (factor * leap[0]).where(is_set, factor),
            _after(term, leap).where(is_set, term),
            leap[0] * leap[0],
            _after(leap[1], leap),
        ]
    return bit.carried[0], bit.carried[1]


def _output(state: Int) -> Int:
    high = (state >> 64).to(64)
    folded, turn = high ^ state, high >> 58
    return folded >> turn | folded << (~turn + 1 & 63)
