"""Runs a suite on several engines, checks their answers against Spark's and reports. `make bench` sets it up."""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from bench import report
from bench.engines import RIVALS, TITLES, Setup, check_answers, run_engine
from bench.workload import BUILD, BenchError, Workload, generate_data, read_into_page_cache, read_queries, read_timings

SUITES = {"tpch": "TPC-H", "tpcds": "TPC-DS"}


def words(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").split()))


def engine_list(text: str) -> list[str]:
    engines = words(text)
    if not engines or not set(engines) <= set(TITLES):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(TITLES)}")
    return engines


def mebibytes(text: str) -> int:
    size = re.fullmatch(r"(\d+)([mg])|0", text.lower())
    if not size:
        raise argparse.ArgumentTypeError("expected a size such as 128m or 6g")
    return int(size[1] or 0) * (1024 if size[2] == "g" else 1)


def settings(text: str) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in shlex.split(text)]
    if not all(equals for _, equals, _ in pairs):
        raise argparse.ArgumentTypeError("expected KEY=VALUE, several separated by spaces")
    return {key: value for key, _, value in pairs}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--jar", type=Path, required=True, help="Cerium's jar")
    parser.add_argument("--suite", choices=SUITES, default="tpch")
    parser.add_argument("--engines", type=engine_list, default=list(TITLES))
    parser.add_argument("--queries", type=words, default=[])
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--warm-up-scale", type=float, default=1, help="0 skips the warm-up")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--master", help="by default, local[CORES]")
    parser.add_argument("--heap", type=mebibytes, default="6g")
    parser.add_argument("--off-heap", type=mebibytes, default="8g", help="0 leaves it unset")
    parser.add_argument("--conf", type=settings, default={}, help="more settings for the Spark engines")
    parser.add_argument("--cut-off", action="store_true", help="cancel a query on Comet once it cannot be the best")
    parser.add_argument("--profile", action="store_true", help="print each final plan with its metrics and stages")
    arguments = parser.parse_args()
    if arguments.cores < 1 or arguments.scale <= 0 or arguments.warm_up_scale < 0:
        parser.error("the cores and the scale factors must be positive")
    return arguments


def times_to_beat(folder: Path, queries: list[str]) -> dict[str, float]:
    """The best time for each query among the rivals that have run so far."""
    runs = [read_timings(folder / rival) for rival in RIVALS if (folder / rival / "timings.json").exists()]
    times = {query: [run[query].seconds for run in runs if not run[query].error] for query in queries}
    return {query: min(seconds) for query, seconds in times.items() if seconds}


def measure(
    engines: list[str], setup: Setup, workload: Workload, folder: Path, cut_off: bool
) -> dict[str, report.Result]:
    workload_file = folder / "workload.json"
    peak_bytes = {}
    for engine in engines:
        print(TITLES[engine], flush=True)
        (folder / engine).mkdir()
        limits = times_to_beat(folder, workload.order) if cut_off and engine.startswith("comet") else {}
        replace(workload, limits=limits).write(workload_file)
        read_into_page_cache(Path(workload.data))
        peak_bytes[engine] = run_engine(engine, setup, workload_file, folder / engine)

    print("Checking the answers", flush=True)
    spark_answers = Path(f"{workload.data}-answers-spark{version('pyspark')}")
    spark_answers.mkdir(exist_ok=True)
    # Spark's own settings might change its answers, which later runs rely on.
    if all(key.startswith("spark.cerium.") for key in setup.extra_settings):
        for answer in (folder / "spark").glob("*.answer"):
            shutil.copy(answer, spark_answers)
    check_answers(setup, workload_file, spark_answers, [folder / engine for engine in engines])

    def result(engine: str) -> report.Result:
        timings = read_timings(folder / engine)
        differences = json.loads((folder / engine / "differences.json").read_text())
        return report.Result({query: timings[query] for query in workload.order}, differences, peak_bytes[engine])

    return {engine: result(engine) for engine in engines}


def main(arguments: argparse.Namespace) -> None:
    queries = read_queries(arguments.suite, arguments.queries)
    data = generate_data(arguments.suite, arguments.scale)
    warm_up_scale = min(arguments.scale, arguments.warm_up_scale)
    warm_up_data = str(generate_data(arguments.suite, warm_up_scale)) if warm_up_scale else None
    workload = Workload(queries, list(queries), str(data), warm_up_data, arguments.profile)

    # Children inherit this, so that no engine's compiler, collector or I/O threads get cores beyond its share.
    cores = sorted(os.sched_getaffinity(0))[: arguments.cores]
    os.sched_setaffinity(0, cores)
    master = arguments.master or f"local[{len(cores)}]"
    setup = Setup(len(cores), master, arguments.heap, arguments.off_heap, arguments.conf, arguments.jar.resolve())

    folder = BUILD / "bench" / data.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    results = measure(arguments.engines, setup, workload, folder, arguments.cut_off)

    title = f"{SUITES[arguments.suite]} at scale factor {arguments.scale:g} on {setup.cores} cores"
    details = [master, f"{setup.heap_mib} MiB of heap", f"{setup.off_heap_mib} MiB off-heap"]
    details += [f"{key}={value}" for key, value in setup.extra_settings.items()]
    text = report.markdown(f"{title}: {', '.join(details)}", results, workload.order)
    (folder / "report.md").write_text(text)
    report.draw_chart(title, results, workload.order, folder / "chart.svg")
    print(f"\n{text}\nThe report, the chart and the logs are in {folder}")
    if "cerium" in results and results["cerium"].differences:
        raise BenchError(f"Cerium is not equal to Spark on {', '.join(results['cerium'].differences)}")


if __name__ == "__main__":
    try:
        main(parse_arguments())
    except BenchError as error:
        sys.exit(str(error))
