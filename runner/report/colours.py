"""The colours of charts. A learner has the same one in every page, sweep and dashboard."""

import colorsys
import zlib
from collections.abc import Sequence

BLUE, ORANGE, GREEN, PINK, VIOLET = "#1f66d0", "#e07b1a", "#1d9a6c", "#c2408f", "#7a5bd6"
TEAL, OLIVE, RED, GREY = "#12a0b8", "#a8861c", "#d1443c", "#7b8694"
PALETTE = (BLUE, ORANGE, GREEN, PINK, VIOLET, TEAL, OLIVE, RED, GREY)

# Those most often compared have the colours that are easiest to tell apart. All show on white and on black.
LEARNER_COLOURS = {
    "tree": BLUE,
    "knn": ORANGE,
    "forest": GREEN,
    "naive_bayes": PINK,
    "lda": VIOLET,
    "linear": TEAL,
    "svm": OLIVE,
    "gradient_boosting": RED,
    "majority": GREY,
    "mlp": "#8c564b",
    "adaboost": "#f08fa8",
    "bagging": "#86b817",
    "extra_trees": "#3f6f2a",
    "c45": "#6fb1f5",
    "id3": "#45559e",
    "parzen": "#e6b800",
    "polynomial": "#c58af0",
    "lookup": "#c9a27e",
    "committee": "#5fcfae",
    "search": "#9a2fb8",
    "auto": "#2b7078",
    "sklearn": "#ff5fd2",
}
GOLDEN_TURN = 0.381966  # hues this far apart never repeat, and neighbours differ most


def learner_colour(learner: str) -> str:
    """By the option's name, so a user's own learner keeps its colour too."""
    return LEARNER_COLOURS.get(learner) or _of_hue(zlib.crc32(learner.encode(errors="replace")) / 2**32)


def distinct_colours(count: int) -> list[str]:
    """For things that are not learners, such as classes or estimators."""
    return [*PALETTE[:count], *(_of_hue(turn * GOLDEN_TURN) for turn in range(count - len(PALETTE)))]


def run_colours(learners: Sequence[str]) -> list[str]:
    """A different colour for each run, given its learner.

    The first run of a learner has the learner's colour. Further runs get shades of it, or any free colour where
    there is no other learner to mistake them for.
    """
    if len(set(learners)) == 1:
        own = learner_colour(learners[0])
        return [own, *(colour for colour in distinct_colours(len(learners)) if colour != own)][: len(learners)]
    return [
        _shade(learner_colour(learner), learners[:at].count(learner) / learners.count(learner))
        for at, learner in enumerate(learners)
    ]


def _shade(colour: str, turn: float) -> str:
    """`turn` runs from 0, the colour itself, through lighter shades and then darker ones, back to it at 1."""
    if not turn:
        return colour
    darkest, span = 0.25, 0.55
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    return _hex(hue, darkest + (lightness - darkest + turn * span) % span, saturation)


def _of_hue(hue: float) -> str:
    return _hex(hue % 1, 0.52, 0.6)


def _hex(hue: float, lightness: float, saturation: float) -> str:
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()
