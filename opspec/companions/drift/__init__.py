"""The rules that compare a parsed companion with its definition. Each cause gives one finding."""
