"""Times the opening of a large OpenAPI description, and what its operations cost a later command.

Usage: api.py BINARIES WORK_FOLDER
"""

import http.server
import json
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

OPERATIONS, SCHEMAS, FIELDS, ROUNDS, TARGET = 600, 800, 40, 5, 2.0
WORDS = "The amount in the smallest unit of its currency, which must not be more than what is left. " * 2

Json = dict[str, object]


def schema(number: int) -> Json:
    """Like those of a large payments API: long descriptions, and references that go round in circles."""
    fields: Json = {
        f"field_{at}": {"type": ("string", "integer")[at % 2], "description": WORDS} for at in range(FIELDS)
    }
    for at in range(3):
        fields[f"related_{at}"] = {"$ref": f"#/components/schemas/S{(number * 7 + at + 1) % SCHEMAS}"}
    return {"type": "object", "properties": fields}


def operation(number: int) -> Json:
    reply = {"application/json": {"schema": {"$ref": f"#/components/schemas/S{number}"}}}
    values = {f"value_{at}": {"type": "string", "description": WORDS} for at in range(15)}
    content = {"application/json": {"schema": {"type": "object", "properties": values}}}
    described = {
        "operationId": f"Create{number}",
        "summary": f"Create thing {number}",
        "requestBody": {"content": content},
        "responses": {"200": {"description": "It", "content": reply}},
    }
    return {"post": described}


def as_yaml(value: object, indent: str = "") -> str:
    if not isinstance(value, dict):
        return f" {json.dumps(value)}\n"
    return "\n" + "".join(f"{indent}{json.dumps(key)}:{as_yaml(it, indent + ' ')}" for key, it in value.items())


class Service(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        pass


def main(binaries: Path, work: Path) -> int:
    folder = (work / "api").resolve()
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "files").mkdir(parents=True)
    (folder / "passphrase").write_text("correct horse battery")
    server = http.server.HTTPServer(("127.0.0.1", 0), Service)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    description = {
        "openapi": "3.0.3",
        "servers": [{"url": f"http://127.0.0.1:{server.server_port}"}],
        "paths": {f"/things/{number}": operation(number) for number in range(OPERATIONS)},
        "components": {"schemas": {f"S{number}": schema(number) for number in range(SCHEMAS)}},
    }

    def timed(home: str, *args: str) -> float:
        variables = {"COUNTERSIGN_HOME": str(folder / home), "COUNTERSIGN_PASSPHRASE_FILE": str(folder / "passphrase")}
        began = time.perf_counter()
        command = [str(binaries.resolve() / "countersign"), *args]
        subprocess.run(command, env=os.environ | variables, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    status = 0
    step = {"title": "Create", "tool": "api.big.Create7", "with": {"value_1": "a"}}
    (folder / "plan.json").write_text(json.dumps({"title": "One call", "steps": [step]}))
    for name, text in (("api.json", json.dumps(description)), ("api.yaml", as_yaml(description))):
        (folder / name).write_text(text)
        homes = [f"{name}-{at}" for at in range(ROUNDS)]
        for home in homes:
            timed(home, "init", "--name", "Benchmark", "--workspace", "files")
        adding = statistics.median(timed(it, "connection", "add", "big", "openapi", "--description", name) for it in homes)
        checking = statistics.median(timed(it, "plan", "check", "plan.json") for it in homes)
        verdict = "met" if adding < TARGET else "MISSED"
        print(f"{name}, {len(text) / 1e6:.1f} MB: added in {adding:.2f} s (target {TARGET} s: {verdict})")
        print(f"{name}: a plan that uses it is checked in {checking:.2f} s")
        status |= adding >= TARGET
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
