import json

import bestk
from tests.commands import call_bestk
from tests.format_1.project import unpacked


def test_runs_of_the_first_release_are_ranked_and_paired_with_a_new_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(unpacked(tmp_path))
    old = [str(folder) for pattern in ("*_tree_*", "*_svm_*") for folder in tmp_path.glob(f"outputs/{pattern}")]
    new = bestk.run("learner=lda", "tracking=none", data="patients.csv", target="y")
    status, said = call_bestk(capsys, "compare", *old, new.folder, "--json")
    (group,) = json.loads(said)["groups"]
    assert (status, {entry["learner"] for entry in group["entries"]}) == (0, {"tree", "svm", "lda"})
    assert [entry["paired"]["test"] for entry in group["entries"][1:]] == ["corrected t"] * 2
    assert group["winner"]["real_error"]["estimate"] > group["entries"][0]["real_error"]["estimate"]
