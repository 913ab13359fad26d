"""project.tar.xz is a working folder as the first release left it. Never write it again.

It holds a sweep of a tree and an SVM, both logged to the default MLflow store, where the tree is registered as
`patients`; two boosted models and a discriminant under balanced error, which were not logged; and in expected.json
what each model predicted for patients.csv, whose values are made up.
"""

import tarfile
from pathlib import Path


def unpacked(folder):
    with tarfile.open(Path(__file__).with_name("project.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
