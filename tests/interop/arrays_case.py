"""The base of the test cases whose runtime gives NumPy arrays by name: TFLite, TensorFlow and Caffe."""

import numpy as np
from gm_case import GmCase


class ArraysCase(GmCase):
    default_tolerance = 1e-5

    def assert_same(self, got, wanted, tolerance=None):
        """Keys, dtypes, shapes and integers must be equal. The tolerance of floats is both relative and absolute."""
        if tolerance is None:
            tolerance = self.default_tolerance
        self.assertTrue(wanted)
        self.assertEqual(sorted(got), sorted(wanted))
        for key in wanted:
            ours, theirs = np.asarray(got[key]), np.asarray(wanted[key])
            self.assertEqual((ours.dtype, ours.shape), (theirs.dtype, theirs.shape), key)
            limit = tolerance if theirs.dtype.kind == "f" else 0
            np.testing.assert_allclose(ours.astype(float), theirs.astype(float), limit, limit, err_msg=str(key))
