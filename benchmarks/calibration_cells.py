"""The cells of the calibration study: some to choose the defaults on, and others kept apart to confirm them."""

from dataclasses import dataclass

from benchmarks import calibration_populations as drawn
from benchmarks import calibration_signals as parts
from benchmarks.calibration_populations import Drawn
from benchmarks.calibration_signals import Signal
from runner.populations.led import Led
from runner.populations.population import Population
from runner.populations.waveform import Waveform

# Slow learners are cut down, which leaves them the same assessment.
FOREST = "learner=forest learner.members=12"
ADABOOST = "learner=adaboost learner.members=12 family.values=[1,2,4,8,12]"
BOOSTING = "learner=gradient_boosting learner.learning_rate=0.4 family.values=[1,2,4,8]"
SVM = "learner=svm family.values=[0.1,1,10]"


@dataclass(frozen=True)
class Cell:
    kind: str
    population: Population | Signal
    words: str = ""  # as on the command line
    samples: int = 200

    @property
    def name(self) -> str:
        return f"{self.kind}: {self.population.name}, {self.population.rows} rows {self.words}".strip()


def _signal(name, rows, signal, outcome=parts.yes_or_no, **more):
    return Signal(name=name, rows=rows, signal=signal, outcome=outcome, **more)


def _tuning():
    slope, wave, growth, normal = parts.slope, parts.wave, parts.growth, parts.plus_normal
    yield Cell("classes", Drawn(name="pure noise", rows=100, how=drawn.noise))
    yield Cell("classes", Drawn(name="pure noise", rows=800, how=drawn.noise))
    yield Cell("classes", Led(name="LED, 10 classes", rows=200))
    yield Cell("classes", Waveform(rows=1000), samples=150)
    yield Cell("classes", Drawn(name="twonorm", rows=200, how=drawn.twonorm))
    yield Cell("classes", Drawn(name="rare class", rows=500, how=drawn.rare_class), samples=150)
    yield Cell("classes", Drawn(name="small true tree", rows=150, how=drawn.small_tree))
    yield Cell("classes", Drawn(name="circle", rows=2000, how=drawn.circle))
    yield Cell("large", Drawn(name="circle", rows=20_000, how=drawn.circle), samples=120)
    yield Cell("large", _signal("saddle", 20_000, parts.saddle), samples=120)
    yield Cell("large", _signal("wave", 8000, wave, normal), samples=120)

    yield Cell("amounts", _signal("wave", 150, wave, normal))
    yield Cell("amounts", _signal("wave", 1000, wave, normal))
    yield Cell("tails", _signal("wave + log-normal 1", 300, wave, parts.plus_log_normal(1)))
    yield Cell("tails", _signal("growth x log-normal 0.85", 300, growth, parts.times_log_normal(0.85)))
    yield Cell("tails", _signal("growth x log-normal 0.5", 1000, growth, parts.times_log_normal(0.5)))
    yield Cell("tails", _signal("wave + Student 3", 1000, wave, parts.plus_student(3)))

    for loss in ("log", "brier", "auc", "f1"):
        yield Cell("losses", _signal("slope", 200, slope), f"loss={loss}", 120)
    for loss in ("balanced", "auc", "average_precision", "f1"):
        yield Cell("losses", _signal("rare slope", 800, parts.rare_slope), f"loss={loss}", 120)
    yield Cell("losses", _signal("wave", 800, wave, normal), "loss=absolute", 120)
    yield Cell("losses", _signal("growth, counts", 800, growth, parts.counts), "loss=poisson", 120)

    yield Cell("learners", _signal("slope", 100, slope), "learner=knn", 150)
    yield Cell("learners", _signal("slope", 100, slope), "learner=lda", 150)
    yield Cell("learners", _signal("slope", 1000, slope), "learner=naive_bayes", 150)
    yield Cell("slow", _signal("slope", 80, slope, normal), "learner=polynomial", 120)
    yield Cell("slow", _signal("bowl", 100, parts.bowl, normal), "learner=polynomial", 120)
    yield Cell("slow", _signal("noise, 100 columns", 60, parts.flat, width=100), FOREST, 100)
    yield Cell("slow", _signal("slope, 100 columns", 80, slope, width=100), FOREST, 100)

    yield Cell("weights", _signal("slope, log-normal", 800, slope, weigh=parts.log_normal_weights))
    yield Cell("weights", _signal("wave, log-normal", 200, wave, normal, weigh=parts.log_normal_weights))
    yield Cell("groups", _signal("slope, groups of 10", 300, slope, group_rows=10), samples=150)
    yield Cell("groups", _signal("wave, groups of 10", 300, wave, normal, group_rows=10), samples=150)
    yield Cell("time", _signal("slope, no drift", 1000, slope, drift=parts.steady(0)))
    yield Cell("time", _signal("slope, steady", 2000, slope, drift=parts.steady(1.5)))
    yield Cell("time", _signal("slope, wandering", 2000, slope, drift=parts.wandering(1)))
    yield Cell("time", _signal("wave, no drift", 800, wave, normal, drift=parts.steady(0)))
    yield Cell("time", _signal("wave, steady", 1000, wave, normal, drift=parts.steady(2)))
    yield Cell("time", _signal("wave, wandering", 1000, wave, normal, drift=parts.wandering(1)))
    yield Cell("time", _signal("wave, seasons", 1000, wave, normal, drift=parts.seasons(1, 3)))


def _held_out():
    steps, saddle, bowl, price, normal = parts.steps, parts.saddle, parts.bowl, parts.price, parts.plus_normal
    yield Cell("classes", Drawn(name="pure noise, 3 classes", rows=200, how=drawn.noise_of_three, n_classes=3))
    yield Cell("classes", Drawn(name="ringnorm", rows=400, how=drawn.ringnorm))
    yield Cell("classes", Drawn(name="chessboard", rows=800, how=drawn.chessboard))
    yield Cell("classes", Drawn(name="weak slope", rows=250, how=drawn.weak_slope))
    yield Cell("classes", Drawn(name="six clouds", rows=120, how=drawn.six_clouds, n_classes=6))
    yield Cell("large", Drawn(name="chessboard", rows=20_000, how=drawn.chessboard), samples=120)
    yield Cell("large", _signal("price x log-normal 0.7", 20_000, price, parts.times_log_normal(0.7)), samples=100)

    yield Cell("amounts", _signal("bowl", 200, bowl, normal))
    yield Cell("amounts", _signal("steps", 1500, steps, normal))
    yield Cell("tails", _signal("price x log-normal 1", 300, price, parts.times_log_normal(1)), samples=300)
    yield Cell("tails", _signal("price x log-normal 0.6", 1000, price, parts.times_log_normal(0.6)))
    yield Cell("tails", _signal("steps + Student 3", 300, steps, parts.plus_student(3)))
    yield Cell("tails", _signal("bowl + outliers", 300, bowl, parts.plus_outliers))

    for loss in ("log", "brier", "auc"):
        yield Cell("losses", _signal("saddle", 250, saddle), f"loss={loss}", 150)
    for loss in ("balanced", "average_precision", "f1", "costs loss.cells=[[1,0,5]]"):
        yield Cell("losses", _signal("rare bowl", 400, parts.rare_bowl), f"loss={loss}", 150)
    yield Cell("losses", Drawn(name="six clouds", rows=800, how=drawn.six_clouds, n_classes=6), "loss=auc", 120)
    for loss in ("absolute", "quantile loss.level=0.9", "squared_log"):
        yield Cell(
            "losses", _signal("price x log-normal 0.6", 250, price, parts.times_log_normal(0.6)), f"loss={loss}", 150
        )
    yield Cell("losses", _signal("price, spread counts", 250, price, parts.spread_counts), "loss=poisson", 150)

    for learner in ("knn", "naive_bayes", "lda", "parzen", "linear", "c45"):
        yield Cell("learners", _signal("bowl", 120, bowl), f"learner={learner}", 120)
    yield Cell("learners", _signal("bowl", 1000, bowl, normal), "learner=linear", 120)
    yield Cell("learners", _signal("bowl", 800, bowl), "learner=linear loss=auc", 120)
    yield Cell("slow", _signal("saddle", 90, saddle, normal), "learner=polynomial", 120)
    yield Cell("slow", _signal("noise, 200 columns", 50, parts.flat, width=200), FOREST, 120)
    yield Cell("slow", _signal("steps, 200 columns", 80, steps, width=200), ADABOOST, 100)
    yield Cell("slow", _signal("saddle, 60 columns", 60, saddle, width=60), SVM, 80)
    yield Cell("slow", _signal("steps", 800, steps, normal), BOOSTING, 50)

    yield Cell("weights", _signal("saddle, survey", 300, saddle, weigh=parts.survey_weights))
    yield Cell("weights", _signal("bowl, by a column", 1000, bowl, normal, weigh=parts.weights_by_column))
    yield Cell("groups", _signal("saddle, groups of 5", 300, saddle, group_rows=5), samples=150)
    yield Cell("groups", _signal("bowl, groups of 25", 500, bowl, normal, group_rows=25), samples=150)
    yield Cell("time", _signal("saddle, steady", 1500, saddle, drift=parts.steady(1.2)))
    yield Cell("time", _signal("steps, seasons", 500, steps, drift=parts.seasons(0.6, 4)), samples=120)
    yield Cell("time", _signal("bowl, steady", 1500, bowl, normal, drift=parts.steady(1)))
    yield Cell("time", _signal("bowl, wandering", 2000, bowl, normal, drift=parts.wandering(0.7)))


def _auto():
    for population in (
        Drawn(name="pure noise, 3 classes", rows=200, how=drawn.noise_of_three, n_classes=3),
        _signal("noise, 40 columns", 300, parts.flat, width=40),
        _signal("noise, 20 columns", 800, parts.flat, width=20),
        Drawn(name="ringnorm", rows=400, how=drawn.ringnorm),
        Drawn(name="weak slope", rows=250, how=drawn.weak_slope),
        _signal("bowl", 300, parts.bowl, parts.plus_normal),
    ):
        yield Cell("auto", population, "learner=auto", 60)


CELLS = {"auto": tuple(_auto()), "tuning": tuple(_tuning()), "held_out": tuple(_held_out())}
