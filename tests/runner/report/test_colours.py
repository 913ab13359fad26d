import re

from hypothesis import given
from hypothesis import strategies as st

from runner.config.catalogue import BUILT_IN, options_in
from runner.report.colours import LEARNER_COLOURS, learner_colour, run_colours


def test_every_built_in_learner_has_a_colour_of_its_own():
    assert set(options_in([BUILT_IN], "learner")) <= set(LEARNER_COLOURS)
    assert len(set(LEARNER_COLOURS.values())) == len(LEARNER_COLOURS)


@given(st.lists(st.sampled_from(["tree", "knn", "majority", "my_own"]), min_size=1, max_size=40))
def test_runs_differ_in_colour_and_the_first_of_a_learner_has_its_own(learners):
    colours = run_colours(learners)
    assert len(set(colours)) == len(learners)
    assert all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours)
    assert all(colours[learners.index(learner)] == learner_colour(learner) for learner in learners)
