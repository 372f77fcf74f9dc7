"""Philox4x32-10, the counter-based generator of Random123.

Each 32-bit word is held in a uint64, so that a product keeps both of its halves.
"""

import numpy as np

from opspec.executor.formulas import Values, formula

_M0, _M1 = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_W0, _W1 = np.uint64(0x9E3779B9), np.uint64(0xBB67AE85)
_LOW, _HALF = np.uint64(2**32 - 1), np.uint64(32)


def words(number: int) -> tuple[np.uint64, np.uint64]:
    """The low and the high word of a number that is read as unsigned 64-bit."""
    high, low = divmod(number % 2**64, 2**32)
    return np.uint64(low), np.uint64(high)


@formula
def philox(
    c0: Values, c1: Values, c2: Values, c3: Values, k0: Values, k1: Values
) -> tuple[Values, Values, Values, Values]:
    for _ in range(10):
        p, q = _M0 * (c0 & _LOW), _M1 * (c2 & _LOW)
        c0, c1, c2, c3 = (q >> _HALF) ^ c1 ^ k0, q, (p >> _HALF) ^ c3 ^ k1, p
        k0, k1 = k0 + _W0, k1 + _W1
    return np.uint32(c0), np.uint32(c1), np.uint32(c2), np.uint32(c3)
