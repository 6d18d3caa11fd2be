/** Measures the graph and the editor in the real window. Arguments pick parts: `open`, `frames`, `rows`. */
import { card, openEditor } from "../../tests/window/editor-support.ts";
import { type App, Home, Key, Origin } from "../../tests/window/support/index.ts";
import { planOf } from "../../tests/window/support/plans.ts";

import { inWindow, measureFrames, quantile, report } from "./measuring.ts";

const SAMPLES = 3;
const FIRST_OPEN_MS = new Map([
  [100, 500],
  [1000, 1500],
  [5000, 5000],
]);
const SEEN_BEFORE_MS = 300;
/** A pause that people take for a hang. */
const FREEZE_MS = 500;
const ROWS = 10_000;
const ROWS_FOLLOW_MS = 300;
const SENTENCE = "the quick brown fox jumps over the lazy dog and runs far away";

/** Layers √n wide with 1.5 links a step, each step writing a file from the result of the one above it. */
function layeredPlan(size: number) {
  const width = Math.round(Math.sqrt(size));
  let seed = 7;
  const anyAbove = (at: number) => at - (at % width) - width + ((seed = (seed * 48271) % 2147483647) % width);
  const step = (_: unknown, at: number) => {
    const needs = at < width ? [] : [...new Set([at - width, ...(at % 2 ? [anyAbove(at)] : [])])];
    const content = at < width ? "start" : `{{ steps.s${at - width}.output.bytes }} bytes`;
    const yaml = [
      `id: s${at}`,
      `needs: [${needs.map((need) => `s${need}`).join(", ")}]`,
      "tool: file.write",
      `with: { path: out/${at}.txt, content: "${content}" }`,
    ];
    return [
      `${at + 1}. Write part ${at + 1} of the report`,
      ...["```yaml step", ...yaml, "```"].map((line) => `      ${line}`),
    ].join("\n");
  };
  return `# Plan: Size ${size}\n\n## Objective\nMeasure the window.\n\n## Steps\n${Array.from({ length: size }, step).join("\n")}\n`;
}

/** Runs in the window: goes to a page, and times it until the frame after the one that shows `selector`. */
const OPEN = `
  const [route, selector, done] = arguments;
  const start = performance.now();
  let [last, longest, shown] = [start, 0, false];
  const frame = () => {
    const now = performance.now();
    [longest, last] = [Math.max(longest, now - last), now];
    if (shown) return done({ total: now - start, longest });
    shown = document.querySelector(selector) !== null;
    requestAnimationFrame(frame);
  };
  history.pushState(route, "");
  dispatchEvent(new PopStateEvent("popstate"));
  requestAnimationFrame(frame);`;

/** Runs in the window: times the next key, until the frame after the one that shows the table with this name. */
const TIME_ROWS = `
  const [name] = arguments;
  window.rowsFollowed = new Promise((done) => addEventListener("keydown", () => {
    const start = performance.now();
    let shown = false;
    const frame = () => {
      if (shown) return done(performance.now() - start);
      shown = document.querySelector("[role=grid]")?.getAttribute("aria-label") === name;
      requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }, { capture: true, once: true }));`;

interface Timing {
  total: number;
  longest: number;
}

async function measureOpening(home: Home, plan: string, size: number, target: number) {
  const samples: Record<"first" | "again" | "document" | "editor", Timing>[] = [];
  for (let turn = 0; turn < SAMPLES; turn++) {
    const sample = await inWindow(home, async (app) => {
      const open = async (route: object, selector: string) => {
        await app.goTo("Plans");
        await app.find("list", "Plans");
        return app.driver.executeAsyncScript<Timing>(OPEN, { page: "plan", plan, ...route }, selector);
      };
      return {
        first: await open({ view: "graph" }, ".react-flow__edge"),
        again: await open({ view: "graph" }, ".react-flow__edge"),
        document: await open({ view: "read" }, "[data-step]"),
        editor: await open({ page: "editor", view: "graph" }, ".react-flow__edge"),
      };
    });
    samples.push(sample);
  }
  const median = (which: keyof (typeof samples)[number]) =>
    quantile(
      samples.map((it) => it[which].total),
      0.5,
    );
  report(`${size} steps: first open of the graph`, median("first"), target);
  report(`${size} steps: graph seen before`, median("again"), SEEN_BEFORE_MS);
  report(`${size} steps: document seen before`, median("document"), SEEN_BEFORE_MS);
  report(`${size} steps: open in the editor`, median("editor"), target);
  report(
    `${size} steps: longest pause in any of these`,
    Math.max(...samples.flatMap((it) => Object.values(it).map(({ longest }) => longest))),
    FREEZE_MS,
  );
}

async function measureEdits(app: App, what: string, act: () => Promise<unknown>) {
  await app.see(/No problems.*Draft saved/);
  await measureFrames(app, `1000 steps: ${what}`, act);
}

async function measureEditing(app: App) {
  const type = () =>
    SENTENCE.split("")
      .reduce((keys, key) => keys.sendKeys(key).pause(60), app.driver.actions({ async: true }))
      .perform();
  await openEditor(app, "Size 1000", "Graph");
  await app.fill("Find a step", "500");
  const origin = await card(app, 500);
  await app.driver.actions().move({ origin }).press().perform();
  await measureEdits(app, "dragging a step", () => {
    const moves = app.driver.actions({ async: true });
    for (let turn = 0; turn < 240; turn++) {
      const [x = 0, y = 0] = [Math.cos, Math.sin].map((part) => Math.round(5 * part(turn / 12)));
      moves.move({ origin: Origin.POINTER, x, y, duration: 0 }).pause(12);
    }
    return moves.release().perform();
  });
  await app.click("textbox", "Content");
  await measureEdits(app, "typing beside the graph", type);
  await app.click("tab", "Document");
  await app.click("textbox", "Title of step 500");
  await measureEdits(app, "typing in the document", type);
  await app.see("runs far away");
}

/** Reads eight columns, filters them, and goes on to a total and a file for each row. */
function importRows(home: Home) {
  const row = (_: unknown, at: number) =>
    `INV-${at},Customer ${at % 500},c${at % 500}@example.com,2026-11-${10 + (at % 20)},${at}.50,EUR,${at % 2 ? "a" : "ab"},Order ${at} of the spring`;
  const header = "Invoice,Customer,Email,Due date,Amount,Currency,Tag,Note";
  home.write("rows.csv", [header, ...Array.from({ length: ROWS }, row)].join("\n"));
  const rows = (id: string) => `{{ steps.${id}.output.rows }}`;
  const filter = { rows: rows("read"), column: "Tag", is: "containing", value: "a" };
  const letter = { path: "{{ item.Invoice }}.txt", content: "Pay {{ item.Amount }}" };
  return home.importPlan(
    planOf("Rows", [
      ["Read", { id: "read", tool: "table.read", with: { path: "rows.csv" } }],
      ["Filter", { id: "kept", tool: "table.filter", with: filter }],
      ["Total", { tool: "table.group", with: { rows: rows("kept"), by: ["Customer"], sum: ["Amount"] } }],
      ["Write", { for_each: "steps.kept.output.rows", tool: "file.write", with: letter }],
    ]),
  );
}

async function measureRows(app: App) {
  const named = (rows: number) => `Out: ${rows.toLocaleString("en")} rows`;
  await openEditor(app, "Rows");
  await app.click("button", "Step 2");
  await app.find("grid", named(ROWS));
  await app.click("textbox", /^Value/);
  await app.press(Key.END);
  const samples: number[] = [];
  for (let turn = 0; turn < 20; turn++) {
    const [key, rows] = turn % 2 ? [Key.BACK_SPACE, ROWS] : ["b", ROWS / 2];
    await app.driver.executeScript(TIME_ROWS, named(rows));
    await app.press(key);
    samples.push(await app.driver.executeAsyncScript<number>("rowsFollowed.then(arguments[0])"));
  }
  const [median, worst] = [0.5, 1].map((share) => quantile(samples, share).toFixed(0));
  const more = `  (median ${median}, worst ${worst})`;
  report(`${ROWS} rows: following an edit, 95th percentile`, quantile(samples, 0.95), ROWS_FOLLOW_MS, more);
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : ["open", "frames", "rows"];
const home = new Home();
try {
  for (const [size, target] of FIRST_OPEN_MS) {
    const { plan } = await home.importPlan(layeredPlan(size));
    if (parts.includes("open")) await measureOpening(home, plan, size, target);
  }
  if (parts.includes("frames")) await inWindow(home, measureEditing);
  if (parts.includes("rows")) {
    await home.init();
    await importRows(home);
    await inWindow(home, measureRows);
  }
} finally {
  home.remove();
}
