import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from artmi_engine.results.columns import WRITERS


@given(arrays(st.sampled_from(["f2", "f4", ">f4", "f8"]), st.integers(1, 20)))
def test_floats_come_back_from_csv_as_the_floats_that_they_were(tmp_path, values):
    batch = {"row": np.arange(len(values)), "value": values}
    WRITERS[".csv"](path := tmp_path / "a.csv", batch, [batch])
    assert pd.read_csv(path)["value"].dtype == float
    read = np.atleast_2d(np.genfromtxt(path, delimiter=",", skip_header=1))[:, 1]
    np.testing.assert_array_equal(read.astype(values.dtype), values)
