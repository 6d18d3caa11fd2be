/** The work of scripts/store-sample: makes every kind of record, and notes what the command line says of each. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { App, binary, freePort, Home, until } from "../tests/window/support/index.ts";
import { appends, planOf, reads, writes } from "../tests/window/support/plans.ts";
import { start, stop } from "../tests/window/support/processes.ts";

const FOLDER = resolve(process.argv[2] ?? "");
/** What depends on the clock or on the folder's place. */
const PASSING = [
  "state",
  "deadline",
  "next",
  "next_times",
  "runs_left",
  "waiting",
  "obstacle",
  "data_folder",
];

/** Those that are left out hold rows only in the middle of an erasure or an update. */
const LASTING_TABLES =
  "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('erased_artifacts', 'stale_runs')";

type Ids = Record<"plan" | "run" | "approval" | "schedule" | "goal" | "task", string>;

const home = new Home();
const cli = (args: string[], status = 0) => home.cli<Ids>(args, status);

async function run(markdown: string, status: number) {
  const { plan } = await home.importPlan(markdown);
  await cli(["approve", plan, "--version", "1"]);
  return cli(["run", plan], status);
}

async function makeRuns() {
  home.write("large.txt", "A line of a large file.\n".repeat(1_000));
  home.write("private.txt", "A private line.\n".repeat(2_000));
  const fails = { tool: "shell.run", with: { argv: ["false"] }, on_failure: { then: "rollback" } };
  const fanOut = { for_each: "[1, 2, 3]", tool: "data.value", with: { value: "{{ item }}" } };
  await run(planOf("Completed", [reads("large", "large.txt"), ["Count", fanOut], writes("a.txt", "a")]), 0);
  await run(planOf("Rolled back", [writes("a.txt", "b"), ["Fail", fails]]), 1);
  await run(planOf("With failures", [["Fail", { ...fails, on_failure: { then: "skip" } }]]), 1);
  const settled = await run(
    planOf("Settled", [["Look", { id: "look", owner: "Sales" }], appends("a.txt", "c", { approval: true })]),
    4,
  );
  await cli(["settle", settled.run, "look", "--as", "done", "--note", "It is there."], 4);
  await cli(["approve", "--run", settled.run]);
  await cli(["resume", settled.run]);
  await run(planOf("Waiting", [["Ask the bank"]]), 4);
  const erased = await run(planOf("Erased", [reads("private", "private.txt"), writes("b.txt", "b")]), 0);
  await cli(["erase", erased.run, "--reason", "A sample"]);
}

/** A signed outcome, whose rows in the register only the connection gives a unit and a currency. */
async function makePayments() {
  const bank = createServer((_, response) => response.end("{}"));
  await once(bank.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(bank.address() as AddressInfo).port}`;
  await home.addBank(url, "--amounts", "minor", "--currency", "EUR");
  home.write("due.csv", "payee,cents\nana@example.com,950\nben@example.com,1200\n");
  const body = { payee: "{{ item.payee }}", amount: "{{ item.cents }}" };
  const pay = {
    for_each: "steps.due.output.rows",
    tool: "http.request",
    with: { connection: "bank", method: "POST", url: "/pay", body },
  };
  const due = { id: "due", tool: "table.read", with: { path: "due.csv" } };
  const { plan } = await home.importPlan(
    planOf("Paid", [
      ["Read", due],
      ["Pay", pay],
    ]),
  );
  await cli(["approve", plan, "--version", "1", "--bind-rehearsal", "--accept-concerns"]);
  await cli(["evidence", (await cli(["run", plan])).run, "--out", join(home.root, "pack")]);
}

async function makeDecisions() {
  const { plan } = await home.importPlan(planOf("Reviewed", [writes("c.txt", "one", { id: "write" })]));
  await cli(["revoke", (await cli(["approve", plan, "--version", "1"])).approval]);
  await home.importPlan(planOf("Reviewed", [writes("c.txt", "two", { id: "write" })]), plan);
  await cli(["history", "save-view", "Failures", "--status", "failed"]);
  const { schedule } = await cli([
    "schedule",
    "add",
    "completed",
    "--when",
    "every month on day 1 at 08:00",
    "--zone",
    "Europe/Berlin",
  ]);
  await cli([
    "schedule",
    "sign",
    schedule,
    "--version",
    "1",
    "--until",
    new Date(Date.now() + 90 * 86_400_000).toISOString().slice(0, 10),
  ]);
  await cli(["goal", "run", (await cli(["goal", "example"])).goal], 4);
  await cli(["plan", "new", "Publish the price list"], 4);
  await cli(["policy", "add", "Never deploy"]);
}

async function makeAgentsWork() {
  const event = {
    session_id: "sample",
    hook_event_name: "PermissionRequest",
    tool_name: "ExitPlanMode",
    tool_input: { plan: planOf("From a hook", [["Sort"]]) },
  };
  execFileSync(binary("countersign"), ["hook", "--wait", "1s"], {
    env: home.env,
    input: JSON.stringify(event),
  });
  const [port, token] = [await freePort(), "a sample token for a server on loopback"];
  const server = start(binary("countersign"), ["serve", "--port", String(port)], {
    ...home.env,
    COUNTERSIGN_A2A_TOKEN: token.replaceAll(" ", "-"),
  });
  const url = `http://127.0.0.1:${port}`;
  await until("the server", () => fetch(`${url}/.well-known/agent-card.json`));
  await cli([
    "remote",
    "add",
    "itself",
    url,
    "--secret-file",
    home.write("../token", token.replaceAll(" ", "-")),
  ]);
  await cli(["task", "give", "itself", "Publish the price list"], 4);
  await stop(server, "SIGTERM");
}

/** Drafts, comments and watched folders are the window's. */
async function makeReviews() {
  const app = await App.open(home);
  const invoke = <T>(command: string, values: object) =>
    app.driver.executeScript<T>("return __TAURI_INTERNALS__.invoke(...arguments)", command, values);
  try {
    const plan = "reviewed";
    const target = { kind: "new", version: 2, place: { kind: "step", id: "write" }, quote: null };
    await invoke("mark_compared", { plan, from: 1, to: 2 });
    await invoke("comment", { plan, target, text: "Why two?" });
    await invoke("keep_unsent", { plan, target, text: "And also" });
    await invoke("set_positions", { plan, positions: { write: { x: 10, y: 20 } } });
    const draft = await invoke<{ content: object }>("draft", { plan });
    await invoke("save_draft", { draft: { ...draft, content: { ...draft.content, title: "A draft" } } });
    home.write("../watched/plan.md", planOf("Watched", [["Look"]]));
    await invoke("watch_folder", { folder: join(home.root, "watched") });
    await until("the watched plan", () => cli(["plan", "show", "watched"]));
  } finally {
    await app.kill();
  }
}

async function readings() {
  const listed = async (args: string[], id: keyof Ids) => (await home.cli<Ids[]>(args)).map((it) => it[id]);
  const each = (ids: string[], ...command: string[]) => ids.map((id) => [...command, id]);
  const plans = await listed(["plan", "list"], "plan");
  const commands = [
    ["runs"],
    ["register"],
    ["plan", "list"],
    ["connection", "list"],
    ["questions"],
    ["policy", "show"],
    ["plan", "feedback", "reviewed"],
    ["plan", "diff", "reviewed", "1", "2"],
    ...each(plans, "plan", "export"),
    ...each(await listed(["runs"], "run"), "show"),
    ...each(await listed(["goal", "list"], "goal"), "goal", "log"),
    ...each(await listed(["schedule", "list"], "schedule"), "schedule", "show"),
    ...each(await listed(["task", "list"], "task"), "task", "show"),
  ];
  const all = [];
  for (const command of commands) all.push({ command, answer: await home.cli(command) });
  return JSON.stringify(all, (key, value: unknown) => (PASSING.includes(key) ? undefined : value));
}

try {
  await home.init();
  for (const make of [makeRuns, makePayments, makeDecisions, makeAgentsWork, makeReviews]) await make();
  mkdirSync(FOLDER);
  writeFileSync(join(FOLDER, "readings.json"), await readings());
  cpSync(join(home.data, "keys"), join(FOLDER, "keys"), { recursive: true });
  cpSync(join(home.root, "pack"), join(FOLDER, "pack"), { recursive: true });
  const backup = await home.cli<{ folder: string }>(["backup", "now"]);
  cpSync(backup.folder, join(FOLDER, "backup"), { recursive: true });
  const sqlite = (sql: string) =>
    execFileSync("sqlite3", [join(home.data, "countersign.db"), sql], { encoding: "utf8" })
      .split("\n")
      .filter(Boolean);
  const isEmpty = (table: string) => sqlite(`SELECT 1 FROM ${table} LIMIT 1`).length === 0;
  assert.deepEqual(sqlite(LASTING_TABLES).filter(isEmpty), [], "the sample lacks a kind of record");
  sqlite("PRAGMA wal_checkpoint(TRUNCATE)");
  cpSync(join(home.data, "countersign.db"), join(FOLDER, "countersign.db"));
} finally {
  home.remove();
}
