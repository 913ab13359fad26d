import itertools
import math

from runner.report.colours import learner_colour
from runner.tracking.run_colour import run_colour


def colours_of(learners, remembered=20):
    colours = []
    for number, learner in enumerate(learners):
        colours.append(run_colour(learner, colours[-remembered:], seed=str(number)))
    return colours


def test_the_first_run_of_each_learner_has_its_colour_however_many_came_before():
    learners = ["tree", "knn", "lda", "forest"]
    colours = colours_of([learner for learner in learners for _ in range(4)])
    assert colours[::4] == list(map(learner_colour, learners))


def test_twenty_runs_can_be_told_apart_and_a_hundred_do_not_repeat():
    colours = colours_of(["tree", *[None] * 99])
    pairs = itertools.combinations([bytes.fromhex(colour[1:]) for colour in colours[:20]], 2)
    assert min(math.dist(*pair) for pair in pairs) > 35 and len(set(colours)) == 100
