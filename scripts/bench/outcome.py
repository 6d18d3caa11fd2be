"""Times the outcome of a plan that pays each row of a table and tells its supplier, at two sizes."""

import argparse
import socket
import sys
import tempfile
from pathlib import Path
from statistics import median

from steps import Countersign, Sample

SMALL, LARGE = 10_000, 100_000
MOST_MS, MOST_MIB, MOST_GROWTH = 3_000, 200, 12
PLAN = Path(__file__).with_name("outcome.md")


def bills(count: int) -> str:
    rows = (f"NW-{n},Supplier {n},s{n}@example.com,{20 + n % 380}.{n % 100:02},EUR,Approved\n" for n in range(count))
    return "Invoice,Supplier,Email,Amount,Currency,Status\n" + "".join(rows) + "NW-X,Late,x@example.com,1,EUR,On hold\n"


def work_out(programs: Path, scratch: Path, items: int) -> Sample:
    """In a data folder of its own. Nothing listens at the connections, as an outcome calls neither."""
    countersign = Countersign.set_up(programs, scratch)
    with socket.socket() as reserved:
        # Adding a connection tries its address, which must be no other program's.
        reserved.bind(("127.0.0.1", 0))
        port = str(reserved.getsockname()[1])
        countersign("connection", "add", "bank", "http", "--url", f"http://127.0.0.1:{port}", "--effect", "payment")
        countersign("connection", "add", "mail", "email", "--host", "127.0.0.1", "--port", port, "--from", "pay@firm.example")
    (countersign.scratch / "work/bills.csv").write_text(bills(items))
    sample = countersign("rehearse", countersign("plan", "import", PLAN).answer["plan"])
    if len(sample.answer["effects"]) != 2 * items or sample.answer["concerns"]:
        sys.exit(f"Not the outcome that was expected: {sample.answer['headline']} {sample.answer['concerns']}")
    return sample._replace(answer=None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the release build")
    parser.add_argument("scratch", type=Path, help="a folder on a real disk")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:

        def measure(items: int, rounds: int) -> tuple[float, float]:
            samples = [work_out(options.programs, Path(scratch).resolve(), items) for _ in range(rounds)]
            return median(it.ms for it in samples), median(it.mib for it in samples)

        (ms, mib), (large_ms, large_mib) = measure(SMALL, options.rounds), measure(LARGE, 1)
    is_met = True
    for items, figure, unit, most in [
        (SMALL, ms, "ms", MOST_MS),
        (SMALL, mib, "MiB", MOST_MIB),
        (LARGE, large_ms, "ms", MOST_GROWTH * min(ms, MOST_MS)),
        (LARGE, large_mib, "MiB", MOST_GROWTH * min(mib, MOST_MIB)),
    ]:
        print(f"{items:,} items: {figure:,.0f} {unit}, at most {most:,.0f}: {'met' if figure <= most else 'missed'}")
        is_met &= figure <= most
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
