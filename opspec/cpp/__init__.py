"""Reading `OpDef` C++ with no compiler.

`preprocess` makes one text of a file and its headers, `syntax` parses it, `interpreter` evaluates
what a constructor needs, and `builder` is the vendor's API that the constructor calls.
"""
