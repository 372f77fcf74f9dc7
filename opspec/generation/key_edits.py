"""Making a simplified_key.ini agree with the spec."""

from opspec.companions.locate import is_named_after
from opspec.companions.simplified_key import SimplifiedKey
from opspec.emit.simplified_key import section_text
from opspec.generation.mending import Mended, Task


def mend_key(file: SimplifiedKey, task: Task) -> Mended:
    """Corrects a misspelt section, or adds one. Another op's section may hold another mode."""
    text, name = file.source.text, task.op.name
    for section in file.sections:
        if is_named_after(section.name.text.strip(), name):
            start, end = section.name.extent
            return Mended(text[:start] + name + text[end:])
    addition = ("" if text.endswith("\n") or not text else "\n") + section_text(name)
    return Mended(text + (addition.replace("\n", "\r\n") if "\r\n" in text else addition))
