import type { App } from "./app.ts";
import type { Home } from "./home.ts";

/** A step's title, and its settings unless a person does it. */
export type StepSketch = [title: string, settings?: object];

/** A plan in the Markdown format. JSON is YAML too. */
export function planOf(title: string, steps: StepSketch[], frontMatter?: object) {
  const items = steps.map(([name, settings], index) => {
    const fence = ["```yaml step", JSON.stringify(settings), "```"].map((line) => `\n    ${line}`).join("");
    return `${index + 1}.  ${name}${settings ? fence : ""}`;
  });
  const head = frontMatter ? `---\n${JSON.stringify(frontMatter)}\n---\n` : "";
  return `${head}# ${title}\n\n## Objective\nShow what a test needs.\n\n## Steps\n${items.join("\n")}\n`;
}

export function writes(path: string, content: string, more: object = {}): StepSketch {
  return [`Write ${path}`, { tool: "file.write", with: { path, content }, ...more }];
}

export function appends(path: string, content: string, more: object = {}): StepSketch {
  return [`Add to ${path}`, { tool: "file.append", with: { path, content }, ...more }];
}

export function reads(id: string, path: string): StepSketch {
  return [`Read ${path}`, { id, tool: "file.read", with: { path } }];
}

/** The lines of some sheets of a workbook, headers first, as a plan that copies them to CSV reads them. */
export async function sheetsOf(home: Home, path: string, ...sheets: { sheet: string; columns?: string[] }[]) {
  const steps = sheets.flatMap((wanted, at): StepSketch[] => [
    ["Read", { id: `read_${at}`, tool: "table.read", with: { path, ...wanted } }],
    [
      "Write",
      {
        tool: "table.write",
        with: { path: `copy-${at}.csv`, cells: "plain", rows: `{{ steps.read_${at}.output.rows }}` },
      },
    ],
  ]);
  const { plan } = await home.importPlan(planOf("Copy", steps));
  await home.cli(["approve", plan, "--version", "1"]);
  await home.cli(["run", plan]);
  return sheets.map((_, at) => home.read(`copy-${at}.csv`).trim().split(/\r?\n/));
}

/** A command that notes its start in `started`, and ends when the file `go` exists. */
export const WAITS_FOR_GO: StepSketch = [
  "Wait for the go",
  {
    tool: "shell.run",
    timeout: "9m",
    with: { argv: ["sh", "-c", "echo x >> started; until [ -e go ]; do sleep 0.1; done"] },
  },
];

/** Waits for the open approval's outcome, and gives its headline, risk and way back. */
export function outcomeOf(app: App) {
  return app.find("region", "What will happen");
}

export async function openApproval(app: App, title: string | RegExp) {
  await app.openPlan(title);
  await app.click("button", "Review and approve");
  await outcomeOf(app);
  return app.find("dialog", /^Approve/);
}

export async function openSteps(app: App) {
  await app.click("tab", "Steps", await app.find("dialog"));
  return app.find("list", "Exact actions");
}

/** Opens the terms of the open approval, and closes them after `change`. */
export async function changeTerms(app: App, change: () => Promise<void>) {
  await app.click("button", "Change");
  await change();
  await app.click("button", "Done");
  await app.gone("dialog", "How far your signature goes");
}

export async function acceptConcern(app: App, sentence: RegExp) {
  await app.click(
    "checkbox",
    "Accept",
    await app.find("listitem", sentence, await app.find("list", "Concerns")),
  );
}

/** For a window whose key is still locked. The outcome must raise just these concerns. */
export async function approveAndRun(app: App, title: string, ...concerns: RegExp[]) {
  await openApproval(app, title);
  for (const concern of concerns) await acceptConcern(app, concern);
  await app.click("button", "Approve and run");
  await app.unlock();
  await app.find("region", "About this run");
}
