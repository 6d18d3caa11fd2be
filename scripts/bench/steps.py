"""Times steps, whole runs, importing and comparing through the command line, beside the peers."""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

ROUNDS = 5
CHAIN = 2_000
LONG_CHAIN = 10_000
INSERT_EVENT = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)"


class Sample(NamedTuple):
    ms: float
    mib: float
    answer: Any


class Countersign:
    """The command line, on one data folder."""

    def __init__(self, programs: Path, home: Path, scratch: Path) -> None:
        self.program = programs / "countersign"
        self.scratch = scratch
        self.database = home / "countersign.db"
        self.environment = {**os.environ, "COUNTERSIGN_HOME": str(home)}

    @classmethod
    def set_up(cls, programs: Path, scratch: Path) -> "Countersign":
        """On a new data folder, with a key and a working folder."""
        folder = Path(tempfile.mkdtemp(dir=scratch))
        (folder / "passphrase").write_text("only for the benchmark")
        countersign = cls(programs, folder / "home", folder)
        countersign.environment["COUNTERSIGN_PASSPHRASE_FILE"] = str(folder / "passphrase")
        countersign("init", "--name", "Benchmark", "--workspace", folder / "work")
        return countersign

    def __call__(self, *arguments: str | Path) -> Sample:
        memory = self.scratch / "memory"
        command = ["/usr/bin/time", "-f", "%M", "-o", memory, self.program, *arguments, "--json"]
        began = time.perf_counter()
        ended = subprocess.run(command, env=self.environment, stdout=subprocess.PIPE)
        took = time.perf_counter() - began
        if ended.returncode != 0:
            sys.exit(f"countersign {arguments} failed: {ended.stdout.decode()[:500]}")
        return Sample(took * 1000, int(memory.read_text()) / 1024, json.loads(ended.stdout))

    def import_chain(self, steps: int, *options: str, word: str = "value") -> Sample:
        block = "1. Note {word} {n}\n   ```yaml step\n   tool: data.value\n   with: {{ value: {n} }}\n   ```\n"
        items = (block.format(n=n, word=word if n % 10 == 0 else "value") for n in range(steps))
        file = self.scratch / "plan.md"
        file.write_text(f"# Chain of {steps}\n\n## Steps\n{''.join(items)}")
        return self("plan", "import", file, *options)

    def run_chain(self, steps: int) -> Sample:
        return self("run", self.import_chain(steps).answer["plan"])


def empty_copy(source: sqlite3.Connection, scratch: Path, *tables: str) -> sqlite3.Connection:
    copy = sqlite3.connect(Path(tempfile.mkdtemp(dir=scratch)) / "copy.db")
    copy.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    for table in tables:
        for (definition,) in source.execute("SELECT sql FROM sqlite_schema WHERE tbl_name = ?", [table]):
            copy.execute(definition)
    return copy


def copy_events(database: Path, scratch: Path) -> float:
    """The milliseconds that it takes to commit each of these events again, with no other work."""
    source = sqlite3.connect(database)
    copy, events = empty_copy(source, scratch, "events"), source.execute("SELECT * FROM events").fetchall()
    began = time.perf_counter()
    for event in events:
        with copy:
            copy.execute(INSERT_EVENT, event)
    return (time.perf_counter() - began) * 1000 / len(events)


def copy_effects(database: Path, scratch: Path) -> float:
    """The same for each effect: one commit of two events and its row in the register, which is written only once."""
    source = sqlite3.connect(database)
    copy = empty_copy(source, scratch, "events", "effects", "effect_texts")
    effects = [
        (
            source.execute("SELECT * FROM events WHERE seq IN (?1 - 1, ?1)", [row[1]]).fetchall(),
            row,
            source.execute("SELECT rowid, * FROM effect_texts WHERE rowid = ?", [row[0]]).fetchone(),
        )
        for row in source.execute("SELECT * FROM effects").fetchall()
    ]
    began = time.perf_counter()
    for events, row, texts in effects:
        with copy:
            copy.executemany(INSERT_EVENT, events)
            copy.execute(f"INSERT INTO effects VALUES ({', '.join('?' * len(row))})", row)
            copy.execute("INSERT INTO effect_texts (rowid, words, tags, details) VALUES (?, ?, ?, ?)", texts)
    return (time.perf_counter() - began) * 1000 / len(effects)


def one_round(options: argparse.Namespace, scratch: Path) -> dict[str, float]:
    """Every figure once, so that a slow spell of the disk touches them all alike."""

    def fresh() -> Countersign:
        return Countersign.set_up(options.programs, scratch)

    def step_cost(countersign: Countersign, steps: int) -> tuple[float, Sample, Sample]:
        one, many = countersign.run_chain(1), countersign.run_chain(steps)
        return (many.ms - one.ms) / (steps - 1), one, many

    figures: dict[str, float] = {}
    chained = fresh()
    figures["step"], one, many = step_cost(chained, CHAIN)
    figures["one-step run"], figures["one-step memory"], figures["memory"] = one.ms, one.mib, many.mib
    figures["event"] = copy_events(chained.database, scratch)
    figures["short step"] = step_cost(fresh(), 500)[0]
    figures["long step"] = step_cost(fresh(), LONG_CHAIN)[0]
    figures["full-store step"] = step_cost(Countersign(options.programs, options.full_store, scratch), 500)[0]
    effects = Path(tempfile.mkdtemp(dir=scratch))
    figures["effect"] = float(subprocess.check_output([options.programs / "examples/effect_speed", effects]))
    figures["effect's rows"] = copy_effects(effects / "countersign.db", scratch)
    for size, steps in [("small", LONG_CHAIN // 10), ("large", LONG_CHAIN)]:
        countersign = fresh()
        imported = countersign.import_chain(steps)
        plan = imported.answer["plan"]
        countersign.import_chain(steps, "--plan", plan, word="number")
        for name, sample in [("import", imported), ("compare", countersign("plan", "diff", plan, "1", "2"))]:
            figures[f"{size} {name} ms"], figures[f"{size} {name} MiB"] = sample.ms, sample.mib

    systems = ["sqlite", "langgraph-loop", "dbos"]
    command = [options.python, options.peers, f"--steps={CHAIN}", "--repeat=1", f"--dir={scratch}", "--only", *systems]
    peers = json.loads(subprocess.check_output(command))
    figures["commit"] = peers.pop("sqlite")["ms_per_step"]
    for name, field in [("step", "ms_per_step"), ("import", "import_ms"), ("memory", "peak_rss_mib")]:
        figures[f"peer {name}"] = min(peer[field] for peer in peers.values())
    return figures


# What is measured, its figure and unit, the figure that it is held against, and the greatest ratio.
TARGETS = [
    ("One more step, against a bare commit", "best step", "ms", "best commit", 1.4),
    ("One more step, against the faster peer", "step", "ms", "peer step", 1 / 2.5),
    ("A step with an effect, against a bare commit", "best effect", "ms", "best commit", 1.8),
    ("A step of 10,000, against one of 500", "long step", "ms", "short step", 1.2),
    ("A step in a full store, against an empty one", "full-store step", "ms", "short step", 1.2),
    ("A one-step run, against a peer's import", "one-step run", "ms", "peer import", 0.1),
    ("Memory over 2,000 steps, against a peer's", "memory", "MiB", "peer memory", 0.45),
    *(
        (f"{work.title()}, 10,000 steps against 1,000", f"large {work} {unit}", unit, f"small {work} {unit}", 12.0)
        for work in ["import", "compare"]
        for unit in ["ms", "MiB"]
    ),
]

# What is left of a figure when the work for each step is taken away.
FLOORS = [
    ("A step's event alone, against a bare commit", "best event", "ms", "best commit"),
    ("An effect's rows alone, against a bare commit", "best effect's rows", "ms", "best commit"),
    ("Memory of a one-step run, against a peer's", "one-step memory", "MiB", "peer memory"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the release build")
    parser.add_argument("full_store", type=Path, help="a data folder with 100,000 runs, on a real disk")
    parser.add_argument("python", type=Path, help="a Python that has the peers installed")
    parser.add_argument("peers", type=Path, help="the peers' benchmark")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.full_store.parent) as scratch:
        rounds = [one_round(options, Path(scratch)) for _ in range(options.rounds)]
    figures = {name: median(figures[name] for figures in rounds) for name in rounds[0]}
    # A commit's time is mostly the disk's, whose slow spells would hide what a step adds.
    committing = ["step", "effect", "event", "effect's rows", "commit"]
    figures |= {f"best {name}": min(figures[name] for figures in rounds) for name in committing}
    missed = 0
    for title, ours, unit, other, limit in TARGETS:
        ratio = figures[ours] / figures[other]
        missed += ratio > limit
        verdict = "missed" if ratio > limit else "met"
        print(f"{title}: {figures[ours]:.3f} / {figures[other]:.3f} {unit} = {ratio:.2f}, at most {limit}: {verdict}")
    for title, ours, unit, other in FLOORS:
        ratio = figures[ours] / figures[other]
        print(f"{title}: {figures[ours]:.3f} / {figures[other]:.3f} {unit} = {ratio:.2f}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
