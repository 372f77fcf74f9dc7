"""The files around a definition that must agree with it.

Each kind has a reader here and its rules in `drift/`. `locate` finds the files, `folder` says
which op each belongs to, and `check` runs it all.
"""
