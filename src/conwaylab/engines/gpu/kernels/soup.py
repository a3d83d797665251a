"""The kernel that makes a *soup* of random cells, exactly as `core.operations.soup` does.

That module makes 64 cells at a time, by combining one random word for each binary digit of the
density. It works in *chunks* of words: it draws a whole chunk's random words for the first digit,
then for the second, and so on. The words come from NumPy's PCG64 generator.

PCG64's step is linear, so any number of steps can be composed into a single *jump*. Each GPU thread
uses jumps to go straight to its own positions in the sequence.
"""

from conwaylab.compiler.flow import Int
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.core.operations.soup import CHUNK_WORDS

WARP_WORDS = 1 << 10  # A warp makes this many words. It divides CHUNK_WORDS.

_PCG_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_MAX_JUMP_BITS = 48

# A jump is a pair (factor, term), which takes the generator's state to `state * factor + term`.
Jump = tuple[Int, Int]


def put_soup(
    warp: Warp,
    *,
    state_low: Int,
    state_high: Int,
    inc_low: Int,
    inc_high: Int,
    digits: Int,
    digit_count: Int,
    initial_word: Int,
    left: Int,
    top: Int,
    width: Int,
    count: Int,
    cells: Int,
    row_words: Int,
) -> None:
    """OR a soup of `count` 64-bit words into the board at `cells`, with its corner at (left, top).

    The first four arguments are the halves of the generator's 128-bit state and increment. Each
    word begins as `initial_word`. For each of the density's `digits`, from the lowest, a random
    word is ORed in if the digit is 1, and ANDed in if it is 0.
    """
    seed = warp.broadcast(state_high, 128) << 64 | state_low
    step = warp.broadcast(_PCG_MULTIPLIER, 128), warp.broadcast(inc_high, 128) << 64 | inc_low
    first = warp.number * WARP_WORDS
    soup_row_words = (width + 63) >> 6
    chunk_start = first & -CHUNK_WORDS
    chunk_length = warp.broadcast(count - chunk_start).unsigned_min(CHUNK_WORDS)
    steps_to_first = warp.lane + (chunk_start * digit_count + first - chunk_start + 1)
    to_next_word = _repeat(warp, step, warp.broadcast(32))
    to_next_digit = _repeat(warp, step, chunk_length)
    with warp.loop(0, WARP_WORDS, 32, [_apply(seed, _repeat(warp, step, steps_to_first))]) as loop:
        with warp.loop(0, digit_count, 1, [*loop.carried, warp.broadcast(initial_word)]) as digit:
            state, bits = digit.carried
            random = _random_word(state)
            is_one = warp.broadcast(digits >> digit.index & 1) > 0
            state = _apply(state, to_next_digit)
            digit.carried = [state, (bits | random).where(is_one, bits & random)]
        index = warp.lane + (first + loop.index)
        x, y = index % soup_row_words * 64, index // soup_row_words + top
        row_mask = (warp.broadcast(1, 128) << (warp.broadcast(width) - x).unsigned_min(64)) - 1
        # Shifted into position, the 64 cells span up to three words, which other threads share.
        shifted = (row_mask & digit.carried[1]).where(index < count) << (left & 31)
        for n in range(3):
            word = (shifted >> 32 * n).to(32)
            offset = y * row_words + ((x + left) >> 5) + n
            warp.atomic_or(word, offset * 4 + cells, word > 0)
        loop.carried = [_apply(loop.carried[0], to_next_word)]


def _apply(state: Int, jump: Jump) -> Int:
    """Return the generator's state after a jump."""
    return state * jump[0] + jump[1]


def _repeat(warp: Warp, jump: Jump, times: Int) -> Jump:
    """Return the jump that equals `times` of this one, found by repeated doubling."""
    identity = warp.broadcast(1, 128), warp.broadcast(0, 128)
    with warp.loop(0, _MAX_JUMP_BITS, 1, [*identity, *jump]) as bit:
        factor, term, doubling_factor, doubling_term = bit.carried
        doubling = doubling_factor, doubling_term  # the jump repeated 2**bit times
        is_set = (times >> bit.index & 1) > 0
        factor = (factor * doubling_factor).where(is_set, factor)
        term = _apply(term, doubling).where(is_set, term)
        doubled = doubling_factor * doubling_factor, _apply(doubling_term, doubling)
        bit.carried = [factor, term, *doubled]
    return bit.carried[0], bit.carried[1]


def _random_word(state: Int) -> Int:
    """Return PCG64's output: the XOR of the state's halves, rotated right by its top six bits."""
    high = (state >> 64).to(64)
    folded = high ^ state
    rotation = high >> 58
    return folded >> rotation | folded << ((~rotation + 1) & 63)
