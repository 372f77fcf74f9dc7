"""Finding the definitions under some paths, and reading each with the right reader."""
