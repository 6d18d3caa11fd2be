import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type App, REPOSITORY, until, windowTest } from "./support/index.ts";

const TWO_LISTS = `Sure, here is the plan.

# Move the office

## Packing
1. Order boxes
2. Label the desks

## On the day
1. Meet the van
2. Carry the boxes
3. Hand in the keys
`;

const PROSE = "Every Monday Dana prints the open invoices.\n\nShe rings everyone who is late.";

const MALFORMED =
  "# Broken\n\n## Steps\n1. Write\n   ```yaml step\n   tool: file.write\n   tool: file.read\n   ```\n";

const note = (text: string, title = "Leave a note") =>
  `# ${title}\n\n## Steps\n1. Write the note\n   \`\`\`yaml step\n   tool: file.write\n   with: { path: note.txt, content: ${text} }\n   \`\`\`\n`;

/** As Ctrl+V does outside a field. */
function paste(app: App, text: string) {
  return app.driver.executeScript(
    `const clipboardData = new DataTransfer();
     clipboardData.setData("text/plain", arguments[0]);
     document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));`,
    text,
  );
}

windowTest(
  "a spreadsheet and a Word document are imported by button, and pasted text with its steps picked",
  async ({ home, open }) => {
    const app = await open();
    await app.goTo("Plans");
    await app.click("button", "Import");
    await app.checkScreen("import-ask");
    await app.click("button", "Choose a file…");
    await app.chooseFile("Import a plan", join(REPOSITORY, "tests/fixtures/runbook.xlsx"));
    await app.find("list", "Steps", await app.find("dialog", "Import runbook.xlsx"));
    await app.checkScreen("import-spreadsheet");
    await app.click("button", "Import plan");
    await app.see("The plan was imported.");

    await app.goTo("Plans");
    await paste(app, MALFORMED);
    await app.see(/line 7/i, await app.find("dialog", "Import pasted text"));
    assert.equal(await (await app.find("button", "Import plan")).isEnabled(), false);
    await app.checkScreen("import-problem");
    await app.click("button", "Cancel");
    await app.gone("dialog");

    await paste(app, TWO_LISTS);
    await app.see("guess");
    await app.click("radio", /^Packing/);
    await app.see("Label the desks", await app.find("list", "Steps"));
    await app.checkScreen("import-guess");
    await app.click("button", "Import plan");
    await app.find("heading", "Move the office");
    await app.see("Hand in the keys");

    const plans = await home.cli<{ plan: string }[]>(["plan", "list"]);
    assert.equal(plans.length, 2);
    const { markdown } = await home.cli<{ markdown: string }>(["plan", "export", "move-the-office"]);
    assert.match(markdown, /<!-- steps -->\s+1\. Order boxes/);

    await app.goTo("Plans");
    await app.click("button", "Import");
    await app.click("button", "Choose a file…");
    await app.chooseFile("Import a plan", join(REPOSITORY, "tests/fixtures/month-end.docx"));
    await app.see("Export the ledger", await app.find("list", "Steps"));
    await app.see("Hidden text is left out: “Last year this ran late.”");
    await app.checkScreen("import-word");
    await app.click("button", "Import plan");
    await app.find("heading", "Month-end close");
    await app.see("3 December");

    await app.goTo("Plans");
    await paste(app, PROSE);
    await app.find("button", "Give it to the planner…");
    await app.checkScreen("import-prose");
    await app.click("button", "Make each paragraph a step");
    await app.see("2 She rings everyone who is late.", await app.find("list", "Steps"));
    await app.checkScreen("import-paragraphs");
    await app.click("button", "Cancel");
    await app.gone("dialog");
    await paste(app, PROSE);
    await app.click("button", "Give it to the planner…");
    assert.equal(await (await app.find("textbox", "What do you want done?")).getAttribute("value"), PROSE);
  },
);

windowTest(
  "a watched file becomes a plan, its saves versions, and under an approval a draft",
  async ({ home, open }) => {
    await home.init();
    const file = home.write("../.claude/plans/note.md", note("one"));
    const latest = async () => (await home.cli<{ version: number; title: string }[]>(["plan", "list"]))[0];
    const version = (number: number) =>
      until(`version ${number}`, async () => (await latest())?.version === number);

    let app = await open();
    await app.goTo("Settings");
    await app.click("tab", "Watched folders");
    await app.click("button", "Watch .claude/plans");
    await app.see("1 plan");
    await app.checkScreen("watched-folders");
    home.write(file, note("two"));
    await version(2);

    await app.kill();
    const renamed = file.replace("note.md", "renamed.md");
    renameSync(file, renamed);
    home.write(renamed, note("two", "Leave a short note"));
    app = await open();
    await version(3);
    assert.equal((await latest())?.title, "Leave a short note");

    await home.cli(["approve", "leave-a-note", "--version", "3"]);
    home.write(renamed, note("three", "Leave a short note"));
    await app.click("button", /^Leave a short note/, await app.find("list", "Changed on disk"));
    await app.see("Accepting ends the current approval.");
    await app.checkScreen("watched-draft");
    assert.equal((await latest())?.version, 3);
    await app.click("button", "Accept the changes");
    await version(4);
    await home.cli(["run", "leave-a-note"], 3);

    await home.importPlan(note("four", "Leave a short note"), "leave-a-note");
    await app.openPlan("Leave a short note");
    await app.see("renamed.md still holds version 4.");
    assert.match(home.read(renamed), /three/);
    await app.click("button", "Write to the file");
    await app.see("renamed.md now holds the latest version.");
    assert.match(home.read(renamed), /four/);

    rmSync(renamed);
    await app.see("renamed.md is no longer in its watched folder. The plan is kept.");
  },
);
