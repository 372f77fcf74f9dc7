"""The preprocessor: #include, #if and macros."""
