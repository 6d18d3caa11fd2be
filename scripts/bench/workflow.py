"""Measures a fan-out's memory at two sizes, and how much faster waiting reads are on eight workers."""

import argparse
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from steps import Countersign, Sample

READS = 64
WAIT_SECONDS = 0.25
MOST_GROWTH = 1.25
LEAST_SPEEDUP = 7.0


class Slow(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(WAIT_SECONDS)
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = READS


def run(programs: Path, scratch: Path, url: str, items: int, keys: str) -> Sample:
    """One run in a data folder of its own. Every packet must be done."""
    countersign = Countersign.set_up(programs, scratch)
    folder = countersign.scratch
    countersign("connection", "add", "slow", "http", "--url", url, "--get-is-read")
    step = f"{{ for_each: range({items}), {keys} }}"
    (folder / "plan.md").write_text(f"# Packets\n\n## Steps\n1. Each item\n   ```yaml step\n   {step}\n   ```\n")
    sample = countersign("run", countersign("plan", "import", folder / "plan.md").answer["plan"])
    if countersign("show", sample.answer["run"]).answer["steps"][0]["packets"]["done"] != items:
        sys.exit("Not every packet was done.")
    return sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the release build")
    parser.add_argument("scratch", type=Path, help="a folder on a real disk")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    server = Server(("127.0.0.1", 0), Slow)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"

    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:

        def samples(items: int, keys: str) -> list[Sample]:
            return [run(options.programs, Path(scratch).resolve(), url, items, keys) for _ in range(options.rounds)]

        note = 'tool: data.value, with: { value: "Item {{ item }}" }, verify: output.value | length > 0'
        small, large = (median(it.mib for it in samples(items, note)) for items in [1_000, 10_000])
        fetch = 'tool: http.request, with: { connection: slow, url: "/{{ item }}" }'
        one, eight = (median(it.ms for it in samples(READS, f"workers: {n}, {fetch}")) for n in [1, 8])

    is_flat, is_fast = large / small <= MOST_GROWTH, one / eight >= LEAST_SPEEDUP
    verdict = {True: "met", False: "missed"}
    print(f"Peak memory, 10,000 packets against 1,000: {large:.1f} / {small:.1f} MiB", end=" ")
    print(f"= {large / small:.2f}, at most {MOST_GROWTH}: {verdict[is_flat]}")
    print(f"{READS} reads of {WAIT_SECONDS} s, one worker against eight: {one:.0f} / {eight:.0f} ms", end=" ")
    print(f"= {one / eight:.2f}, at least {LEAST_SPEEDUP}: {verdict[is_fast]}")
    return 0 if is_flat and is_fast else 1


if __name__ == "__main__":
    sys.exit(main())
