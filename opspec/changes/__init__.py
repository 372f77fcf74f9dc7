"""`opspec diff`: what a change to definitions means for their callers."""
