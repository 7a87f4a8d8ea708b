import subprocess
import sys

SCRIPT = """
import sys

import ladybug

from rosesql.errors import ModelError
from rosesql.models import load_model

ladybug.Database(":memory:")
try:
    load_model(sys.argv[1])
except ModelError as error:
    print(error)
"""


def test_the_runtime_starts_in_a_process_that_has_opened_a_graph(tmp_path):
    (damaged := tmp_path / "damaged.gguf").write_bytes(b"GGUF" + bytes(64))
    done = subprocess.run([sys.executable, "-c", SCRIPT, damaged], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "it is damaged" in done.stdout
