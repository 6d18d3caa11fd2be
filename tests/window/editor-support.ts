import assert from "node:assert/strict";
import { join } from "node:path";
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

const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** An option is named by its label and then its samples, so a text matches its start. */
const starting = (name: string | RegExp) =>
  typeof name === "string" ? new RegExp(`^${escaped(name)}( |$)`) : name;

/** A problem that comes or goes above it can move a control from under the pointer, so it may take another click. */
function unfold(app: App, role: "button" | "combobox", name: string | RegExp, within?: WebElement) {
  const isOpen = async () =>
    (await app.driver.findElements({ css: "[data-radix-popper-content-wrapper] [role=listbox]" })).length > 0;
  return until(`the list of ${name}`, async () => {
    if (!(await isOpen())) await app.click(role, name, within);
    return isOpen();
  });
}

/** Opens a picker and takes an option, from under the heading `group` if it is given. */
export async function pick(
  app: App,
  button: string | RegExp,
  option: string | RegExp,
  { within, group }: { within?: WebElement; group?: string | RegExp } = {},
) {
  await unfold(app, "button", button, within);
  // Samples that arrive late move the options, so a click at a place on the screen could miss.
  await until(`the option ${option}`, async () => {
    const [found] = await app.all(
      "option",
      starting(option),
      group ? await app.find("group", group) : undefined,
    );
    return found && app.driver.executeScript("arguments[0].click(); return true", found);
  });
  await app.gone("option");
}

/** A condition: the column or value, the test's words, and what is typed or, as `{ pick }`, chosen beside it. */
export type ConditionSketch = [subject: string, test: string, other?: Other];
type Other = string | { pick: string | RegExp };

/** A formula's next line: its words in the menu, such as "times …", and a value for each gap. */
export type LineSketch = [words: string, ...others: Other[]];

/** A value in a text: its name in the menu, the heading that it is under, and the lines that follow it. */
export interface ChipSketch {
  chip: string;
  group?: string | RegExp;
  lines?: LineSketch[];
}

/** The side panel's forms, used as by a person who has never seen a template. */
export class Forms {
  constructor(
    private readonly app: App,
    private readonly home: Home,
  ) {}

  static async onBlankPlan(app: App, home: Home, title: string) {
    await app.goTo("Plans");
    await app.click("button", "New plan");
    await app.click("menuitem", "Blank plan");
    await app.fill("Name", title);
    await app.click("button", "Create plan");
    await app.find("region", "State of the draft");
    return new Forms(app, home);
  }

  /** Adds a step below the selected one. Without an action, a person does it. */
  async addStep(title: string, action?: string) {
    const { app } = this;
    const isFirst = (await app.all("region", "Step settings")).length === 0;
    await (isFirst ? app.click("button", "Add the first step") : this.fromMenu(/^Add a step below/));
    await this.retitle("New step", title);
    if (!action) return;
    await pick(app, /^Action: /, action);
    await app.find("button", `Action: ${action}`);
  }

  /** Puts the selected step in a new phase, which is then selected. */
  async groupIntoPhase(title: string) {
    await this.fromMenu(/^Group into a phase/);
    await this.retitle("New phase", title);
  }

  /** By its number, such as "5.1". */
  async select(step: string) {
    await this.app.click("button", `Step ${step}`);
    await this.app.find("heading", new RegExp(`^(Step|Phase) ${escaped(step)}$`));
  }

  /** Brings out a setting from under "More". */
  more(setting: string) {
    return pick(this.app, /^More ·?\s?[A-Z]/, setting);
  }

  /** Through the system's dialog. `path` is within the working folder. */
  async file(path: string, label = "File") {
    await this.app.click("button", `Choose “${label}”`);
    await this.app.chooseFile("Choose a file", join(this.home.workspace, path));
    await this.app.see(path, await this.app.find("textbox", label));
  }

  /** One that another step names already. */
  async sameFile(path: string) {
    await this.app.click("button", path, await this.app.find("region", "What it does"));
    await this.app.see(path, await this.app.find("textbox", "File"));
  }

  /** A sheet, a column, a table such as "Rows from step 2", or a currency. */
  async choose(label: string, option: string | RegExp, within?: WebElement) {
    await pick(this.app, new RegExp(`^${escaped(label)}: `), option, { within });
    if (typeof option === "string") await this.app.find("button", `${label}: ${option}`, within);
  }

  /** A name that is not in the list, such as that of a new sheet. */
  async name(label: string, name: string) {
    await unfold(this.app, "button", new RegExp(`^${escaped(label)}: `));
    await this.app.find("option");
    await this.app.press(name);
    await this.app.click("option", `Use “${name}”`);
    await this.app.gone("option");
  }

  async columns(label: string, ...names: string[]) {
    for (const name of names) await pick(this.app, `Add a column to “${label}”`, name);
  }

  repeatFor(table: string) {
    return this.choose("Repeat it for each item of", table);
  }

  /** The conditions of "Filter rows". */
  async keepRows(match: "all" | "any", ...conditions: ConditionSketch[]) {
    await this.conditions(match, conditions, () => "Add a condition on a column", "What it does");
  }

  async onlyIf(match: "all" | "any", ...conditions: ConditionSketch[]) {
    const further = match === "all" ? "And also…" : "Or else…";
    await this.conditions("all", conditions, (at) => (at > 0 ? further : "Skip it unless…"), "Only if");
  }

  /** The keys of "Join two tables": a column of the first, and that of the second if it has another name. */
  async matchOn(...pairs: [string, string?][]) {
    for (const [at, [first, second]] of pairs.entries()) {
      await pick(this.app, "Add a column to match on", first);
      if (second) await this.choose(`Second table's column in match ${at + 1}`, second);
    }
  }

  /** Adds a row to named values, such as computed columns or a request's content. A column's name is picked. */
  async entry(list: string, name: string) {
    const { app } = this;
    const naming = new RegExp(`^Name \\d+ in “${escaped(list)}”`);
    const isOpen = async (field: WebElement) => !(await field.getAttribute("value"));
    await app.find("button", new RegExp(`^Add a \\w+ to “${escaped(list)}”`));
    const [typed, picked] = [await app.all("textbox", naming), await app.all("button", naming)];
    const last = typed.at(-1);
    const isThere = last !== undefined && (await isOpen(last));
    if (!isThere) await app.click("button", new RegExp(`^Add a \\w+ to “${escaped(list)}”`));
    const label = `Name ${typed.length + picked.length + Number(!isThere)} in “${list}”`;
    const isTyped = (await app.all("textbox", label)).length > 0;
    await (isTyped ? app.fill(label, name) : this.choose(label, name));
  }

  /** The formula of a computed column that `entry` has named. */
  async formula(column: string, start: string, ...lines: LineSketch[]) {
    await pick(this.app, `Start with… in “${column}”`, start);
    await this.lines(column, lines);
  }

  /** A formula that gives one value if the condition holds, and otherwise another. */
  async ifOtherwise(column: string, [subject, test, other]: ConditionSketch, then: Other, otherwise: Other) {
    await pick(this.app, `If… in “${column}”`, subject);
    await this.condition(`condition 1 of ${column}`, test, other);
    await this.other(`Then of ${column}`, then);
    await this.other(`Otherwise of ${column}`, otherwise);
  }

  /** Types words and inserts chips at the end of a text. */
  async write(label: string, ...pieces: (string | ChipSketch)[]) {
    const { app } = this;
    const field = await app.find("textbox", label);
    const chips = () => field.findElements({ css: "[data-chip]" });
    for (const piece of pieces) {
      await app.driver.executeScript("arguments[0].focus()", field);
      await app.chord(Key.CONTROL, Key.END);
      if (typeof piece === "string") {
        assert.doesNotMatch(piece, /[{}]/, "No template is typed.");
        await app.press(piece.replaceAll("\n", Key.ENTER));
        continue;
      }
      const before = (await chips()).length;
      await pick(app, `Use a result or an input in “${label}”`, piece.chip, { group: piece.group });
      await until("the chip", async () => (await chips())[before]);
      if (!piece.lines) continue;
      await until("the chip to open", async () => {
        if ((await app.all("group", `A value in “${label}”`)).length > 0) return true;
        const chip = (await chips())[before];
        if (chip) await app.scrollTo(chip).then(() => chip.click());
        return false;
      });
      await this.lines("the value", piece.lines);
      await app.click("button", "Done");
      await app.gone("group", `A value in “${label}”`);
    }
  }

  private async fromMenu(item: RegExp) {
    await this.app.click("button", "More about this step");
    await this.app.click("menuitem", item);
    await this.app.gone("menuitem");
  }

  private async retitle(old: string, title: string) {
    const shown = async () => (await this.app.find("textbox", "Title")).getAttribute("value");
    await until(`the title ${old}`, async () => (await shown()) === old);
    await this.app.fill("Title", title);
  }

  private async conditions(
    match: "all" | "any",
    conditions: ConditionSketch[],
    add: (at: number) => string,
    part: string,
  ) {
    const within = await this.app.find("region", part);
    for (const [at, [subject, test, other]] of conditions.entries()) {
      await pick(this.app, add(at), subject, { within });
      await this.condition(`condition ${at + 1}`, test, other, within);
    }
    if (match === "any") await this.app.choose("How many must hold", /^Any/);
  }

  private async condition(name: string, test: string, other?: Other, within?: WebElement) {
    await unfold(this.app, "combobox", `Test of ${name}`, within);
    await this.app.click("option", test);
    await this.app.gone("option");
    if (other !== undefined) await this.other(`Value of ${name}`, other, within);
  }

  private async lines(label: string, lines: LineSketch[]) {
    for (const [at, [words, ...others]] of lines.entries()) {
      await pick(this.app, `Then… in “${label}”`, new RegExp(`^${escaped(words)}$`));
      for (const [place, other] of others.entries())
        await this.other(`Value ${place + 1} in line ${at + 2} of ${label}`, other);
    }
  }

  private async other(label: string, other: Other, within?: WebElement) {
    const { app } = this;
    if (typeof other === "string") {
      await app.click("textbox", label, within);
      await app.chord(Key.CONTROL, "a");
      return app.press(other);
    }
    const opener = new RegExp(`^(Choose “${escaped(label)}”$|${escaped(label)}: )`);
    const isStyle = (await app.all("combobox", label, within)).length > 0;
    await (isStyle ? app.choose(label, other.pick) : pick(app, opener, other.pick, { within }));
  }
}
