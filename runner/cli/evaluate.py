"""`bestk evaluate RUN FILE`: test a run's model on labelled rows of the user's own."""

import argparse
from pathlib import Path

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.cli.new_rows import FLAG, file_options, named_run, parser_with_run_and_file, with_flags
from runner.common.secrets import redact
from runner.results.layout import MODEL_FOLDER
from runner.results.record_file import as_json, read_record
from runner.tracking.evaluation_log import EvaluationLog
from runner.tracking.sync_process import sync_process


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    run, name = named_run(arguments), redact(Path(arguments.file).name)
    record = read_record(run)
    log = EvaluationLog(run.absolute(), Path(OUTPUTS).absolute()) if arguments.log and record["mlflow_run_id"] else None
    if log:
        sync_process()  # it imports MLflow while the rows are read

    from runner.report.console import say
    from runner.report.terminal import show_warning
    from runner.report.tested import show_tested
    from runner.results.model import Model

    try:
        tested = Model.load(run / MODEL_FOLDER).tested_on(arguments.file, file_options(arguments), FLAG)
    except BestkError as error:
        raise BestkError(with_flags(str(error))) from None
    tested["warnings"] = list(map(with_flags, tested["warnings"]))
    if arguments.json:
        print(as_json(tested).decode(), end="", flush=True)
    else:
        show_tested(tested, record, name)
    if log and (warning := log(tested, name)):
        show_warning(warning)
    elif log and not arguments.json:
        say("", f"Logged with MLflow run {record['mlflow_run_id']}; open the dashboard with: bestk ui")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = parser_with_run_and_file(
        "evaluate",
        "Test a run's model on rows whose answers are known, and compare its error with the one that it promised.",
        "a table with the target and the columns that the model uses",
    )
    parser.add_argument("--json", action="store_true", help="print all the figures as JSON")
    parser.add_argument("--no-log", dest="log", action="store_false", help="do not log the result to MLflow")
    return parser
