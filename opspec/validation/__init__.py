"""`opspec validate`: every check, less what the project has chosen to accept."""
