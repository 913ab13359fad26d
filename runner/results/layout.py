"""The names in a run folder. People keep files of their own there too, such as predictions."""

RECORD_FILE = "result.json"
CONFIG_FILE = "config.yaml"
MODEL_FOLDER = "model"
ROW_OUTPUTS_FILE = "out_of_sample.npz"
REPORT_FILES = ("curve.csv", "curve.png", "rules.txt", "report.html")
# The record comes last: a folder counts as a run once it has one.
RUN_FILES = (CONFIG_FILE, MODEL_FOLDER, ROW_OUTPUTS_FILE, *REPORT_FILES, RECORD_FILE)
