"""The `bin_filename` of a new entry, after the pattern of its neighbours."""

import re
from collections.abc import Sequence

from opspec.emit.binary_json import Json, digest
from opspec.facts.dtypes import dtype_named
from opspec.generation.entry_shapes import dtype_of, tensors_of

_DTYPE_WORD = re.compile(
    r"(?:float|fp)[468]_e\dm\d(?:fn)?|(?:hi|b)?float(?:8|16|32|64)|(?:hif|bf|fp|f)(?:8|16|32|64)"
    r"|[uq]{0,2}int(?:16|32|64|8|4)|complex(?:32|64|128)|double|bool|half|float",
    re.IGNORECASE,
)
_HASH = re.compile(r"(?<=_)(?:[0-9a-f]{8,}|(?=\D*\d)[0-9a-z]{24,})$")
_SERIAL = re.compile(r"(?<![\d])\d{1,6}$")
_SHORT = {"float16": "fp16", "float32": "fp32", "bfloat16": "bf16"}


class EntryNames:
    def __init__(self, op_name: str, entries: Sequence[Json]) -> None:
        self._op_name = op_name
        self._taken = {entry["bin_filename"] for entry in entries}
        self._spellings: dict[str | None, str] = {}
        # Which tensors each dtype word may describe, for names with so many such words.
        self._subjects: dict[tuple[int, int], set[int]] = {}
        for entry in entries:
            words, dtypes = self._words(entry), list(map(dtype_of, tensors_of(entry)))
            for number, word in enumerate(words):
                dtype = dtype_named(word[0])
                self._spellings.setdefault(dtype, word[0])
                fitting = {position for position, own in enumerate(dtypes) if own == dtype}
                place = (len(words), number)
                self._subjects[place] = self._subjects.get(place, fitting) & fitting

    def claim(self, entry: Json, neighbour: Json) -> str:
        """A name that no other entry has."""
        model: str = neighbour["bin_filename"]
        hashed = digest(self._op_name, entry)
        if found := _HASH.search(model):
            is_shortened = len(found[0]) < 24
            name = model[: found.start()] + (hashed[: len(found[0])] if is_shortened else hashed)
        elif (name := self._reworded(entry, neighbour)) == model and not self._words(neighbour):
            name = self._next_in_series(model)
        base, number = f"{self._op_name}_{hashed}", 0
        while name in self._taken:
            name, number = base + (f"_{number}" if number else ""), number + 1
        self._taken.add(name)
        return name

    def _words(self, entry: Json) -> list[re.Match[str]]:
        name = entry["bin_filename"]
        start = len(self._op_name) if name.startswith(self._op_name) else 0
        return [] if _HASH.search(name) else list(_DTYPE_WORD.finditer(name, start))

    def _reworded(self, entry: Json, neighbour: Json) -> str:
        name: str = neighbour["bin_filename"]
        words = self._words(neighbour)
        old, new = (list(map(dtype_of, tensors_of(each))) for each in (neighbour, entry))
        pieces, done, position = [], 0, -1
        for number, word in enumerate(words):
            subjects = sorted(self._subjects.get((len(words), number)) or ()) or [
                at for at, dtype in enumerate(old) if dtype == dtype_named(word[0])
            ]
            if subjects:
                position = next((at for at in subjects if at > position), subjects[0])
                if (dtype := new[position]) and dtype != old[position]:
                    pieces += [name[done : word.start()], self._spelt(dtype, word[0])]
                    done = word.end()
        return "".join([*pieces, name[done:]])

    def _spelt(self, dtype: str, like: str) -> str:
        if dtype in self._spellings:
            return self._spellings[dtype]
        is_short = any(word.lower() in _SHORT.values() for word in self._spellings.values())
        word = _SHORT.get(dtype, dtype) if is_short else dtype
        return word.upper() if like.isupper() else word.capitalize() if like[0].isupper() else word

    def _next_in_series(self, model: str) -> str:
        found = _SERIAL.search(model, len(self._op_name))
        if found is None:
            return model
        stem, number = model[: found.start()], int(found[0])
        while (name := f"{stem}{number:0{len(found[0])}}") in self._taken:
            number += 1
        return name
