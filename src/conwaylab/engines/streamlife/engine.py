"""The StreamLife engine, which steps opposing streams of ships apart from each other.

HashLife is slow when two streams pass in opposite directions. Each part of one stream comes beside
each part of the other, so the number of distinct nodes is the product of their lengths. Either
stream alone would be cheap. StreamLife, which is Adam P. Goucher's idea, therefore holds the
pattern as two trees. One has the *northbound* ships, which head north-east, north, north-west or
west. The other has all the rest of the cells.

A *pair* is the two trees' nodes for one square, and the recursion is HashLife's, over pairs:

- If both nodes are streams, and they keep to different lanes, plain HashLife steps each alone.
- Any other pair is divided into nine overlapping pairs, as a node would be.
- A pair of 64×64 cells is merged and stepped. Each leaf of its result goes to one tree or the
  other, by its heading. That is how a new ship, or one that has been reflected, changes trees.

Only the lanes decide whether the cells are right, and they hold for any rule. Headings merely say
what is worth trying. They are measured under the rule, so no ship or speed is built in.

The two trees stay apart from one jump to the next, and are merged only in a snapshot. So a run of
many jumps costs little more than one of a single jump.
"""

from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.streamlife import layout, loops


class StreamLifeEngine(HashLifeEngine):
    """This engine is HashLife's, with two roots and the recursion over pairs."""

    _NAME = "StreamLife"
    _RECURSION = loops
    _ROOT_COUNT = layout.TREES
    _DATA_WORDS = layout.DATA_WORDS
