"""The references of the five ops that ship with opspec. See docs/ops.md.

Each is called like any user's reference, after the call's dtypes were matched to a row of the spec.
A kernel may carry `explain_nan`, which takes the same arguments and says why a result holds NaN.
"""
