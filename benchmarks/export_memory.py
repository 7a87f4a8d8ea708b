"""Peak memory of an export, for a small and a large result.

python benchmarks/export_memory.py [--rows 5000000] [--formats csv json parquet xlsx]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUERY = """WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {rows})
SELECT n, 'item ' || n AS name, n / 7.0 AS price FROM c"""


def measure(rows: int, path: Path) -> str:
    command = ["-m", "rosesql", "sql", "--json", "--export", path, QUERY.format(rows=rows)]
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The export failed.")
    return f"{rows:,} rows: {usage.ru_maxrss / 1024:.0f} MB, {time.perf_counter() - began:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--formats", nargs="+", default=["csv", "json", "parquet", "xlsx"])
    options = parser.parse_args()
    for ending in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            sizes = (options.rows // 50, options.rows)
            print(ending, *(measure(n, Path(folder, f"{n}.{ending}")) for n in sizes), sep="; ")


if __name__ == "__main__":
    main()
