/** Measures launch, memory and idling on the data folder that is named, beside an empty Tauri window. */
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { App, binary, Home, until } from "../../tests/window/support/index.ts";
import { planOf, reads } from "../../tests/window/support/plans.ts";
import { quantile } from "./measuring.ts";

const SAMPLES = 7;
const SETTLE_MS = 2_000;
const IDLE_SECONDS = 30;
const TICKS_A_SECOND = 100;
const FULL_STORE = resolve(process.argv[2] ?? "");

const USABLE_AT = `const [mark] = performance.getEntriesByName("usable");
  return mark && performance.timeOrigin + mark.startTime`;

const FINISHED_PAGE = `const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const css = rules.filter((rule) => !(rule instanceof CSSFontFaceRule)).map((rule) => rule.cssText).join("");
  return "<!doctype html><html data-theme=light><meta charset=utf-8><style>" + css + "</style>" + document.body.outerHTML`;

function family(pid: string): string[] {
  const ofThread = (thread: string) =>
    readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" ");
  return [pid, ...readdirSync(`/proc/${pid}/task`).flatMap(ofThread).filter(Boolean).flatMap(family)];
}

function total(pid: string, file: string, figure: (text: string) => number) {
  return family(pid).reduce((sum, one) => sum + figure(readFileSync(`/proc/${one}/${file}`, "utf8")), 0);
}

const mebibytes = (pid: string) =>
  total(pid, "smaps_rollup", (text) => Number(/^Pss:\s+(\d+)/m.exec(text)?.[1]) / 1024);

function ticks(pid: string) {
  return total(pid, "stat", (text) => {
    const [user, system] = text.slice(text.lastIndexOf(")")).split(" ").slice(12, 14);
    return Number(user) + Number(system);
  });
}

/** Starts a program through a script that notes the time and the process id. */
async function inWindow<T>(
  home: Home,
  program: string,
  env: NodeJS.ProcessEnv,
  work: (app: App, pid: string, began: number) => Promise<T>,
) {
  const script = home.write(
    "../launch",
    '#!/bin/sh\necho $$ $(date +%s%3N) > "$HOME/launched"\nexec "$PROGRAM"\n',
  );
  chmodSync(script, 0o755);
  // Countersign does without compositing where there is no graphics card, so both windows do.
  const app = await App.launch(script, {
    ...home.env,
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    PROGRAM: binary(program),
    ...env,
  });
  try {
    const [pid = "", began] = home.read("../launched").split(" ");
    return await work(app, pid, Number(began));
  } finally {
    await app.kill();
  }
}

function launch(home: Home, program: string, env: NodeJS.ProcessEnv = {}) {
  return inWindow(home, program, { COUNTERSIGN_HOME: FULL_STORE, ...env }, async (app, pid, began) => {
    await sleep(SETTLE_MS);
    const ready = await until("the first screen", () => app.driver.executeScript<number>(USABLE_AT));
    return {
      ms: ready - began,
      MiB: mebibytes(pid),
      page: await app.driver.executeScript<string>(FINISHED_PAGE),
    };
  });
}

type Sample = Record<"ours" | "floor" | "empty", { ms: number; MiB: number }>;

function report(what: string, figure: number, limit: number) {
  if (!(figure <= limit)) process.exitCode = 1;
  console.log(`${what} = ${figure.toFixed(2)}, at most ${limit}: ${figure <= limit ? "met" : "missed"}`);
}

async function measureIdling(home: Home) {
  await home.init();
  for (let n = 0; n < 20; n++)
    home.write(`../.claude/plans/${n}.md`, planOf(`Watched ${n}`, [reads("a", "a.txt")]));
  const { plan } = await home.importPlan(planOf("Scheduled", [reads("a", "a.txt")]));
  await home.cli(["schedule", "add", plan, "--when", "every month on day 1 at 08:00"]);
  await inWindow(home, "countersign-desktop", {}, async (app, pid) => {
    await app.goTo("Settings");
    await app.click("tab", "Watched folders");
    await app.click("button", `Watch ${join(".claude", "plans")}`);
    await app.see("20 plans");
    await app.goTo("Inbox");
    await sleep(2 * SETTLE_MS);
    const before = ticks(pid);
    await sleep(IDLE_SECONDS * 1000);
    report("Idle, per cent of a core", (100 * (ticks(pid) - before)) / TICKS_A_SECOND / IDLE_SECONDS, 1);
  });
}

const home = new Home();
try {
  const samples: Sample[] = [];
  for (let turn = 0; turn < SAMPLES; turn++) {
    const ours = await launch(home, "countersign-desktop");
    // What is left when the inbox takes no script, no font and no backend.
    const floor = await launch(home, "examples/empty_window", {
      PAGE: home.write("../page.html", ours.page),
    });
    samples.push({ ours, floor, empty: await launch(home, "examples/empty_window") });
  }
  for (const [what, unit, target] of [
    ["Launch", "ms", 1.2],
    ["Memory", "MiB", 1.25],
  ] as const) {
    const median = (window: keyof Sample) =>
      quantile(
        samples.map((it) => it[window][unit]),
        0.5,
      );
    const [ours, floor, empty] = [median("ours"), median("floor"), median("empty")];
    report(
      `${what}, against an empty window: ${ours.toFixed(0)} / ${empty.toFixed(0)} ${unit}`,
      ours / empty,
      target,
    );
    console.log(
      `${what}, the inbox as finished HTML: ${floor.toFixed(0)} ${unit} = ${(floor / empty).toFixed(2)}`,
    );
  }
  await measureIdling(home);
} finally {
  home.remove();
}
