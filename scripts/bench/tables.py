"""Times reading, joining, grouping and writing a table, beside pandas. Run it with a Python that has pandas and openpyxl."""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import NamedTuple

from openpyxl import Workbook
from steps import Countersign

ROWS = 100_000
CUSTOMERS = 5_000
HEADER = ["Order", "Customer", "Date", "Product", "Quantity", "Amount", "Status"]
TOTALS, BOTH = ["totals"], ["totals", "joined"]

PANDAS = """
import sys
import pandas

source, *written = sys.argv[1:]
orders = pandas.read_excel(source, engine="openpyxl") if source.endswith(".xlsx") else pandas.read_csv(source)
joined = orders.merge(pandas.read_csv("customers.csv"), on="Customer")
totals = joined.groupby("Name", sort=False).agg(count=("Amount", "size"), sum_Amount=("Amount", "sum")).reset_index()
for name in written:
    {"joined": joined, "totals": totals}[name].to_csv(f"pandas-{name}.csv", index=False)
"""


class Cost(NamedTuple):
    ms: float
    cpu_ms: float
    mib: float


class Job(NamedTuple):
    peer: Cost
    approval: Cost
    run: Cost
    show: Cost


def orders(rows: int) -> Iterator[list[str | int | date | Decimal]]:
    chance = random.Random(rows)
    products = [f"{size} {thing}" for size in ["Small", "Medium", "Large"] for thing in ["desk", "chair", "lamp", "shelf"]]
    for number in range(rows):
        yield [
            f"SO-{number + 1:07}",
            f"C{chance.randrange(CUSTOMERS):05}",
            date(2026, 1, 1) + timedelta(days=chance.randrange(365)),
            chance.choice(products),
            chance.randint(1, 20),
            Decimal(chance.randint(100, 500_000)).scaleb(-2),
            chance.choice(["paid", "open", "overdue"]),
        ]


def source(folder: Path, rows: int, kind: str) -> Path:
    """The file of orders. It is kept, since a workbook takes long to make."""
    path, unfinished = folder / f"orders-{rows}.{kind}", folder / "unfinished"
    if path.exists():
        return path
    if kind == "xlsx":
        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(HEADER)
        for row in orders(rows):
            sheet.append(row)
        book.save(unfinished)
    else:
        with unfinished.open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(HEADER)
            writer.writerows(orders(rows))
    return unfinished.rename(path)


def plan(file: str, written: list[str]) -> str:
    def rows(step: str) -> str:
        return f"{{{{ steps.{step}.output.rows }}}}"

    steps: list[tuple[str, str, Mapping[str, object]]] = [
        ("orders", "read", {"path": file}),
        ("customers", "read", {"path": "customers.csv"}),
        ("joined", "join", {"left": rows("orders"), "right": rows("customers"), "on": ["Customer"]}),
        ("totals", "group", {"rows": rows("joined"), "by": ["Name"], "sum": ["Amount"]}),
        *((f"write_{name}", "write", {"path": f"{name}.csv", "rows": rows(name)}) for name in written),
    ]
    blocks = ((name, json.dumps({"id": name, "tool": f"table.{tool}", "with": with_})) for name, tool, with_ in steps)
    return "# Orders\n\n## Steps\n" + "".join(f"1. {name}\n   ```yaml step\n   {it}\n   ```\n" for name, it in blocks)


def cost(command: list[str | Path], folder: Path, environment: Mapping[str, str]) -> Cost:
    usage = folder.parent / "usage"
    began = time.perf_counter()
    timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", usage, *command]
    ended = subprocess.run(timed, cwd=folder, env=environment, capture_output=True, text=True)
    took = time.perf_counter() - began
    if ended.returncode != 0:
        sys.exit(f"{command[:2]} failed: {ended.stdout[-1000:]}{ended.stderr[-1000:]}")
    user, system, kib = map(float, usage.read_text().split())
    return Cost(took * 1000, (user + system) * 1000, kib / 1024)


def check_agreement(folder: Path, name: str) -> None:
    """pandas adds in binary, and drops the last zero of 12.50."""
    with (folder / f"{name}.csv").open() as ours, (folder / f"pandas-{name}.csv").open() as theirs:
        for one, other in zip(csv.reader(ours), csv.reader(theirs), strict=True):
            if one != other and not all(a == b or abs(float(a) - float(b)) < 0.001 for a, b in zip(one, other, strict=True)):
                sys.exit(f"The results differ: {one} and {other}.")


def one_round(programs: Path, scratch: Path, file: Path, written: list[str]) -> Job:
    countersign = Countersign.set_up(programs, scratch)
    folder, environment = countersign.scratch / "work", countersign.environment
    shutil.copy(file, folder)
    regions = ["North", "South", "East", "West"]
    customers = (f"C{n:05},Customer {n} Ltd,{regions[n % 4]}\n" for n in range(CUSTOMERS))
    (folder / "customers.csv").write_text("Customer,Name,Region\n" + "".join(customers))
    (folder.parent / "plan.md").write_text(plan(file.name, written))
    imported = countersign("plan", "import", folder.parent / "plan.md").answer["plan"]

    def ours(*arguments: str) -> Cost:
        return cost([countersign.program, *arguments], folder, environment)

    peer = cost([sys.executable, "-c", PANDAS, file.name, *written], folder, environment)
    approval, run = ours("approve", imported, "--version", "1", "--bind-rehearsal"), ours("run", imported)
    shown = countersign("runs").answer[0]["run"]
    job = Job(peer, approval, run, middle([ours("show", shown) for _ in range(7)]))
    for name in written:
        check_agreement(folder, name)
    shutil.rmtree(countersign.scratch)
    return job


def middle(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the release build")
    parser.add_argument("scratch", type=Path, help="a folder on a real disk")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="compare processor time, for a machine that is busy")
    options = parser.parse_args()
    programs, scratch = options.programs.resolve(), options.scratch.resolve()
    verdicts: list[bool] = []

    def job(rows: int, kind: str, written: list[str], rounds: int) -> Job:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            jobs = [one_round(programs, Path(folder), source(scratch, rows, kind), written) for _ in range(rounds)]
        return Job(*(middle(list(costs)) for costs in zip(*jobs)))

    def ms(it: Cost) -> float:
        return it.cpu_ms if options.cpu else it.ms

    def report(what: str, ours: Cost, other: Cost, most: float, has_memory: bool = True) -> None:
        for unit, figure, against in [("ms", ms(ours), ms(other)), ("MiB", ours.mib, other.mib)][: 1 + has_memory]:
            verdicts.append(figure <= most * against)
            ratio, verdict = figure / max(against, 1), "met" if verdicts[-1] else "missed"
            print(f"{what}: {figure:.0f} / {against:.0f} {unit} = {ratio:.2f}, at most {most:.2f}: {verdict}", flush=True)

    totals = job(ROWS, "csv", TOTALS, options.rounds)
    report("100,000 rows of CSV to totals, against pandas", totals.run, totals.peer, 1)
    joined = job(ROWS, "csv", BOTH, options.rounds)
    report("The same with every joined row written too, against pandas", joined.run, joined.peer, 1)
    print(f"Approving that, which works its outcome out: {ms(joined.approval):.0f} ms, {joined.approval.mib:.0f} MiB")
    book = job(ROWS, "xlsx", TOTALS, 1)
    report("100,000 rows of a workbook, against pandas with openpyxl", book.run, book.peer, 1 / 3, has_memory=False)
    million = job(10 * ROWS, "csv", BOTH, 1)
    report("A million rows, all written, against 100,000", million.run, joined.run, 12)
    print(f"pandas on those: {ms(million.peer):.0f} ms, {million.peer.mib:.0f} MiB")
    report("Showing that run, against one of 100 rows", million.show, job(100, "csv", BOTH, 1).show, 1.25)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
