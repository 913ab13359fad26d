"""Makes the tables in this folder, and asks rpart and J48 for their trees.

    python tests/learners/tree/references/make.py WEKA_JAR

It needs Rscript with rpart, and Java. answers.json records the versions that answered.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
ROWS = 200
RPART_DEPTH = 3  # deeper nodes are small enough for splits to tie, which each program settles in its own way
RPART = f"""
library(rpart)
table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
tree <- rpart(y ~ ., table, cp = 0, minsplit = 2, minbucket = 1, maxdepth = {RPART_DEPTH}, maxsurrogate = 0, xval = 0)
cat(R.version$major, ".", R.version$minor, " ", format(packageVersion("rpart")), "\\n", sep = "")
cat(tree$where, "\\n")
cat(tree$cptable[, "nsplit"] + 1, "\\n")
cat(sprintf("%.12g", tree$cptable[, "rel error"] * tree$frame$dev[1]), "\\n")
"""


def made_up_table(seed, n_classes):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, ROWS))
    colour, town = rng.integers(3, size=ROWS), rng.integers(6, size=ROWS)
    y = a + 1.5 * (b > 0.3) * (colour == 1) + np.array([0, 1.5, -1, 0.7, -1.6, 0.2])[town] + 0.6 * noise
    if n_classes:
        y = np.char.add("c", np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes)).astype(str))
    names = {"colour": np.array(["red", "green", "blue"])[colour], "town": np.char.add("t", town.astype(str))}
    return pd.DataFrame({"a": a, "b": b, **names, "y": y}).round(3)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def ask_rpart(path):
    versions, *lines = output_of("Rscript", "-e", RPART, path).splitlines()
    leaf_of_row, leaves, errors = ([json.loads(word) for word in line.split()] for line in lines)
    return {
        "program": "R {}, rpart {}".format(*versions.split()),
        "depth": RPART_DEPTH,
        "leaf_of_row": leaf_of_row,
        "leaves": leaves,
        "errors": errors,
    }


def ask_j48(path, jar):
    command = ("java", "-cp", jar, "weka.classifiers.trees.J48", "-t", path)
    text, rows = output_of(*command, "-no-cv"), output_of(*command, "-T", path, "-p", "0")
    return {
        "program": f"Weka {output_of('java', '-cp', jar, 'weka.core.Version').split()[0]}, J48 with its defaults",
        "root": re.search(r"-{18}\n\n(\w+)", text)[1],
        "leaves": int(re.search(r"Number of Leaves\s+:\s+(\d+)", text)[1]),
        "size": int(re.search(r"Size of the tree\s+:\s+(\d+)", text)[1]),
        "predictions": re.findall(r"\d+:\w+\s+\d+:(\w+)", rows),
    }


def main(jar):
    answers = []
    for seed, (name, n_classes) in enumerate({"two_classes": 2, "four_classes": 4, "amount": None}.items()):
        path = HERE / f"{name}.csv"
        made_up_table(seed, n_classes).to_csv(path, index=False)
        answers.append((f"rpart {name}", ask_rpart(path)))
        if n_classes:
            answers.append((f"j48 {name}", ask_j48(path, jar)))
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers)
    (HERE / "answers.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1])
