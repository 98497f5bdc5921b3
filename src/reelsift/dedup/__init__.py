"""Global de-duplication: FAISS proposes pairs, the clips' tiny films confirm them, and the best of each group stays."""

import os

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

# The OpenBLAS inside FAISS's wheel does not know recent processors, and runs at a quarter of their speed unless it
# is told before it loads.
if __cpu_features__.get("AVX2"):
    os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX" if __cpu_features__["AVX512_SKX"] else "Haswell")
