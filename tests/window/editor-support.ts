import assert from "node:assert/strict";
import type { WebElement } from "selenium-webdriver";
import { type App, type Home, Key, Origin, until } from "./support/index.ts";

/** A plan of steps that write files. Each is `[id, needs]`, and is titled "Write ID". */
export function writingPlan(title: string, steps: [string, string[]][], objective = "Keep the files fresh.") {
  const step = ([id, needs]: [string, string[]], at: number) =>
    `${at + 1}. Write ${id}\n   \`\`\`yaml step\n   id: ${id}\n   needs: [${needs.join(", ")}]\n   tool: file.write\n   with: { path: ${id}.txt, content: one }\n   \`\`\`\n`;
  return `# Plan: ${title}\n\n## Objective\n${objective}\n\n## Steps\n${steps.map(step).join("")}`;
}

export const CHAIN: [string, string[]][] = [
  ["a", []],
  ["b", ["a"]],
  ["c", ["b"]],
];

export async function openEditor(app: App, title: string, view?: "Graph" | "Source") {
  await app.openPlan(title);
  await app.click("button", /^(Edit|Continue editing)$/);
  await app.find("region", "State of the draft");
  if (view) await app.click("tab", view);
}

export async function saveVersion(app: App, note = "") {
  await app.click("button", "Save version");
  if (note) await app.fill("Note", note);
  await app.click("button", "Save version", await app.find("dialog"));
}

export async function exported(home: Home, plan: string) {
  return (await home.cli<{ markdown: string }>(["plan", "export", plan])).markdown;
}

interface CheckedStep {
  id: string;
  title: string;
  needs: string[];
  children: CheckedStep[];
}

/** Each step of the latest version as "title < titles of its needs", read back through the command line. */
export async function shapeOf(home: Home, plan: string) {
  const file = home.write("../exported.md", await exported(home, plan));
  const { steps } = await home.cli<{ steps: CheckedStep[] }>(["plan", "check", file]);
  const titleOf = (id: string) => steps.find((step) => step.id === id)?.title;
  return steps.map(({ title, needs }) => `${title} < ${needs.map(titleOf).sort().join(", ")}`.trim());
}

export function card(app: App, number: number | string) {
  return app.find("group", new RegExp(`^Step ${number}:`));
}

/** The + under a step's card. */
export async function plug(app: App, number: number | string) {
  return (await card(app, number)).findElement({ css: ".source" });
}

/** The links on show, as "2<1": step 2 waits for step 1. */
export async function seeLinks(app: App, wanted: string) {
  const read = async () => {
    const labels = await app.driver.executeScript<string[]>(
      "return [...document.querySelectorAll('.react-flow__edge')].map((edge) => edge.getAttribute('aria-label'))",
    );
    return labels
      .map((label) => label.match(/[\d.]+/g)?.join("<"))
      .sort()
      .join(" ");
  };
  await until(`the links ${wanted}`, async () => (await read()) === wanted).catch(async () =>
    assert.equal(await read(), wanted),
  );
}

type Spot = { origin: WebElement | Origin; x?: number; y?: number };

/** Presses, and moves without letting go. */
export async function startDrag(app: App, from: Spot, to: Spot) {
  await app.driver
    .actions()
    .move(from)
    .press()
    .move({ origin: Origin.POINTER, x: 6, y: 6 })
    .move(to)
    .move({ origin: Origin.POINTER, x: 1, y: 1 })
    .perform();
}

export function letGo(app: App) {
  return app.driver.actions().release().perform();
}

export async function drag(app: App, from: Spot, to: Spot) {
  await startDrag(app, from, to);
  await letGo(app);
}

export function focusedName(app: App) {
  return app.driver.executeScript<string>(`
    const at = document.activeElement;
    const label = at.getAttribute("aria-label") ?? at.labels?.[0]?.innerText ?? (at === document.body ? "" : at.innerText);
    return label.replace(/\\s+/g, " ").trim();`);
}

export function seeFocus(app: App, name: RegExp) {
  return until(`the focus on ${name}`, async () => name.test(await focusedName(app)));
}

/** Presses Tab until the focus is on what has that name. */
export async function tabTo(app: App, name: RegExp) {
  const passed = [];
  for (let presses = 0; presses < 60; presses++) {
    passed.push(await focusedName(app));
    if (name.test(passed.at(-1) ?? "")) return;
    await app.press(Key.TAB);
  }
  assert.fail(`Tab never reached ${name}. It passed: ${passed.map((it) => it.slice(0, 30)).join(" | ")}`);
}
