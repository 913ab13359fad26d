"""learner=auto beside FLAML and AutoGluon, on the same cores and the same 2:1 splits.

python -m benchmarks.automl TABLE.csv ... --peers PYTHON --keep FOLDER

Each table has its target last: text for classes, numbers for an amount. PYTHON is that of an environment with
`flaml xgboost autogluon.tabular[lightgbm,catboost]` and no Ray. The peers' answers are kept in FOLDER and reused.

The portfolio was tuned on ames, cal-housing, cardekho, cpu-act, credit-a, diamonds, digits, eucalyptus, flights,
mammography, pendigits, sick, student-grades, titanic and waveform. The tables in docs/accuracy.md were held out.
"""

import argparse
import json
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import bestk

PEERS = ("autogluon", "flaml")


def split(path, seed, folder):
    frame = pd.read_csv(path).sample(frac=1, random_state=seed)
    files = [folder / f"{path.stem}-{seed}-{part}.csv" for part in ("train", "test")]
    for file, rows in zip(files, (frame[: len(frame) * 2 // 3], frame[len(frame) * 2 // 3 :]), strict=True):
        rows.to_csv(file, index=False)
    return files


def of_peer(peer, python, train, test):
    answer = train.with_name(f"{train.stem}-{peer}.json")
    if python and not answer.exists():
        subprocess.run([python, Path(__file__).with_name("automl_peers.py"), peer, train, test, answer], check=True)
    return json.loads(answer.read_text()) if answer.exists() else None


def of_bestk(train, test, overrides):
    frame = pd.read_csv(train)
    task = "regression" if pd.api.types.is_numeric_dtype(frame.iloc[:, -1]) else "classification"
    started, cpu = time.perf_counter(), time.process_time()
    result = bestk.run(
        "learner=auto", f"data.task={task}", *overrides, data=frame, target=frame.columns[-1], record=False
    )
    answer = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu}
    return answer | {"stated": result.record["real_error"]["estimate"], "predictions": result.model.predict(test)}


def error_of(predictions, truth):
    if pd.api.types.is_numeric_dtype(truth):
        return float(np.mean((np.asarray(predictions) - truth) ** 2))
    return float(np.mean(np.asarray(predictions) != truth))


def measure(path, arguments):
    """For each tool, the mean of its test error, stated error and seconds over the seeds that it has answered."""
    rows = []
    for seed in range(arguments.seeds):
        train, test = split(path, seed, arguments.keep)
        answers = {peer: of_peer(peer, arguments.peers, train, test) for peer in arguments.only}
        answers["bestk"], truth = of_bestk(train, test, arguments.overrides), pd.read_csv(test).iloc[:, -1]
        rows += [
            answer | {"tool": tool, "error": error_of(answer["predictions"], truth)}
            for tool, answer in answers.items()
            if answer
        ]
    return pd.DataFrame(rows).groupby("tool")[["error", "stated", "seconds", "cpu"]].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--peers")
    parser.add_argument("--only", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--overrides", nargs="*", default=[])
    arguments = parser.parse_args()
    arguments.keep.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    for data in ("wine", "diabetes"):  # no import or compilation is timed, for any tool
        bestk.run(f"data={data}", "learner=auto", "learner.effort=quick", record=False)

    results = {}
    for path in arguments.tables:
        results[path.stem] = found = measure(path, arguments)
        cells = (
            f"{tool} {each.error:.4g} (stated {each.stated:.4g}, {each.seconds:.1f} s, {each.cpu:.1f} CPU s)"
            for tool, each in found.iterrows()
        )
        print(f"{path.stem}: {'; '.join(cells)}", flush=True)
    for tool in ("bestk", *PEERS):
        if tables := [found for found in results.values() if tool in found.index]:
            honesty = gmean([found.stated[tool] / found.error[tool] for found in tables])
            errors, times = (
                [found[key]["bestk"] / found[key][tool] for found in tables] for key in ("error", "seconds")
            )
            print(
                f"{tool}: stated / test {honesty:.2f}; bestk's error / its {gmean(errors):.3f}, lower on "
                f"{sum(ratio < 1 for ratio in errors)} of {len(errors)}; bestk's time / its {gmean(times):.2f}"
            )


if __name__ == "__main__":
    main()
