"""Fits one optimal tree, and prints its leaves, its wrong test rows and its CPU seconds. Run by `optimal`.

It imports nothing of bestk, so that it can run in an environment of its own.
"""

import json
import sys
import time
import warnings

import numpy as np
from pycontree import ConTree
from pystreed import STreeDClassifier

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # reaching the time limit
    data, limit, results = np.load(sys.argv[1]), float(sys.argv[2]), []
    x, y, held = data["x"], data["y"], data["held"]
    for depth in 3, 4:
        for tree in (
            ConTree(max_depth=depth, time_limit=limit),
            STreeDClassifier(max_depth=depth, time_limit=limit, cost_complexity=0.0),
        ):
            started = time.process_time()
            tree.fit(x[~held], y[~held])
            seconds = time.process_time() - started
            leaves = tree.get_num_leaf_nodes() if isinstance(tree, ConTree) else tree.get_n_leaves()
            results.append([leaves, int((tree.predict(x[held]) != y[held]).sum()), seconds])
    print(json.dumps(results))
