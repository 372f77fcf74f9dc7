import difflib
from pathlib import Path

import pytest

import opspec as api

FILE = """#include "register/op_def_registry.h"
using namespace ge;
namespace ops {{
{above}
class Mix : public OpDef {{
public:
    explicit Mix(const char* name) : OpDef(name)
    {{
{body}
    }}
{members}}};
OP_ADD(Mix);
}}
"""
PORTS = """\
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
"""
CONFIG = '        this->AICore().AddConfig("ascend910b");'


class Folder:
    """The op folder `mix`, in the folder where the command line runs."""

    def __init__(self, run, write):
        self._run, self._write = run, write
        self.root = Path("mix")
        self.spec = self.root / "mix.yaml"
        self.cpp = self.root / "op_host" / "mix_def.cpp"

    def put(self, name, content):
        self._write(self.root / name, content)
        return self.root / name

    def define(self, ports=PORTS, configs=CONFIG, above="", members="", saved=str.encode):
        """Writes the C++, and imports it."""
        text = FILE.format(above=above, body=ports + configs, members=members)
        self.put("op_host/mix_def.cpp", saved(text))
        api.import_specs(self.root).write()
        return self

    def edit(self, old, new):
        text = self.spec.read_text()
        assert old in text, text
        self.spec.write_text(text.replace(old, new, 1))

    def append(self, text):
        self.spec.write_text(self.spec.read_text() + text)

    def add_bfloat16(self):
        self.edit("[float16, float32]", "[float16, float32, bfloat16]")

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def run(self, *args):
        return self._run("generate", *args)

    def generate(self, *args, path=None):
        """Runs it to a good end, and gives the diff of one file without its context."""
        before = (path or self.cpp).read_bytes()
        result = self.run(*args)
        assert result.exit_code == 0, result.output
        assert not [f for f in api.validate(self.root).findings if f.severity == "error"]
        assert self.run("--check").exit_code == 0
        old, new = (
            d.decode("latin-1").splitlines() for d in (before, (path or self.cpp).read_bytes())
        )
        return [line[0] + line[2:] for line in difflib.ndiff(old, new) if line[0] in "+-"]

    def refused(self, *args):
        """Runs it, sees that nothing was written, and gives what it printed."""
        before = self.files()
        result = self.run(*args)
        assert (result.exit_code, self.files()) == (1, before), result.output
        return result.output


@pytest.fixture
def mix(opspec, write):
    return Folder(opspec, write)
