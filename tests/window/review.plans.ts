/** Versions of one plan. Its steps are written without ids, as most agents write them. */

function step(title: string, ...yaml: string[]) {
  const fence = yaml.length > 0 ? ["```yaml step", ...yaml, "```"] : [];
  return [`1. ${title}`, ...fence.map((line) => `   ${line}`)].join("\n");
}

function plan(title: string, days: string, steps: string[]) {
  return `# ${title}

## Objective
Put this month's prices on the shared drive, so that Sales can quote from them within ${days} days.

## Risks
- Sales quotes from the published list, so a wrong price reaches customers quickly.

## Steps
${steps.join("\n")}

## Rollback or recovery
The old list is put back.
`;
}

const READ = step("Read the draft", "tool: file.read", "with: { path: draft.csv }");

const LOOK = step("Check that Sales can open it");
const NOTIFY = step("Notify the shop", "tool: shell.run", "with: { argv: [./notify, --all] }");
const write = (title: string, path: string) =>
  step(title, "tool: file.write", `with: { path: "${path}", content: "The new prices" }`);
const PUBLISH = write("Replace the published list", "prices.csv");
const LOG = write("Note it in the log", "log.txt");
const BACKUP = step("Back up the old list", "tool: file.append", "with: { path: old.csv, content: Kept }");

export const TITLE = "Publish the price list";

export const FIRST = plan(TITLE, "three", [READ, BACKUP, PUBLISH, LOG, LOOK]);

/** Only the title of a step that has a tool differs from the first. */
export const RETITLED = plan(TITLE, "three", [
  READ,
  BACKUP,
  PUBLISH,
  write("Note it in the daily log", "log.txt"),
  LOOK,
]);

/** A step is removed, one is added, one is moved, and one writes a file whose name hides a direction mark. */
export const REVISED = plan(TITLE, "ten", [
  LOOK,
  READ,
  write("Replace the published list", "public\u202E.csv"),
  write("Note it in the daily log", "log.txt"),
  NOTIFY,
]);
