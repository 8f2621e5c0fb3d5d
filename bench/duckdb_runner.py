"""Times a workload on DuckDB. Usage: python -m bench.duckdb_runner WORKLOAD.json OUTPUT_FOLDER THREADS MEMORY_MIB"""

import sys
import time
from pathlib import Path

import duckdb

from bench.workload import Timing, Workload, write_timings


def use_tables(connection: duckdb.DuckDBPyConnection, data: str) -> None:
    for table in Path(data).iterdir():
        connection.read_parquet([str(file) for file in sorted(table.glob("*.parquet"))]).create_view(table.name)


def run(connection: duckdb.DuckDBPyConnection, text: str) -> Timing:
    """Leaves the rows in the table `answer`, so that turning them into Python objects is not timed."""
    start = time.perf_counter()
    try:
        connection.execute("CREATE OR REPLACE TEMP TABLE answer AS " + text.replace("`", '"'))
    except duckdb.Error as error:  # Some texts are in Spark's own dialect.
        return Timing(time.perf_counter() - start, str(error))
    return Timing(time.perf_counter() - start)


def main(workload_file: str, output_folder: str, threads: str, memory_mib: str) -> None:
    workload = Workload.read(Path(workload_file))
    output = Path(output_folder)
    connection = duckdb.connect(
        config={"threads": threads, "memory_limit": f"{memory_mib}MiB", "temp_directory": str(output / "spill")}
    )
    # The other engines read their files anew for every query.
    connection.execute("SET enable_external_file_cache = false")

    if workload.warm_up_data:
        print("  warming up", flush=True)
        use_tables(connection, workload.warm_up_data)
        for query in workload.order:
            run(connection, workload.queries[query])

    use_tables(connection, workload.data)
    timings = {}
    for query in workload.order:
        timings[query] = run(connection, workload.queries[query])
        if timings[query].error:
            print(f"  {query:<4} failed", flush=True)
            continue
        connection.table("answer").write_parquet(str(output / f"{query}.parquet"))
        print(f"  {query:<4} {timings[query].seconds:7.2f} s", flush=True)
    write_timings(output, timings)


if __name__ == "__main__":
    main(*sys.argv[1:])
