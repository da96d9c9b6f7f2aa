"""The tables that come with scikit-learn, which need no download."""

import pandas as pd

from report.config.analysis import SAMPLE_TARGETS
from report.errors import unknown


def load_sample(name: str) -> pd.DataFrame:
    if name not in SAMPLE_TARGETS:
        raise unknown("sample", name, SAMPLE_TARGETS)
    from sklearn import datasets

    if name == "make_regression":
        x, y = datasets.make_regression(1000, 5, n_informative=2, noise=0.5, random_state=1)
        return pd.DataFrame(x, columns=["x1", "x2", "x3", "x4", "x5"]).assign(y=y)
    options = {"scaled": False} if name == "diabetes" else {}
    bunch = getattr(datasets, f"load_{name}")(as_frame=True, **options)
    target = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    frame: pd.DataFrame = bunch.data.assign(**{SAMPLE_TARGETS[name]: target})
    return frame
