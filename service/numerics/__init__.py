"""Quadrature and special functions on the log scale."""

import numpy as np

# Freeing one large block raises glibc's mmap threshold (see M_MMAP_THRESHOLD in mallopt(3)). Otherwise every temporary
# array is mapped and unmapped afresh, which takes a third of a batch's time.
np.empty(2**21)
