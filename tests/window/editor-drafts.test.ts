import assert from "node:assert/strict";
import { CHAIN, exported, openEditor, pick, saveVersion, writingPlan } from "./editor-support.ts";
import { Key, windowTest } from "./support/index.ts";

windowTest("a draft survives kill -9, and so does source that cannot be read yet", async ({ home, open }) => {
  const { plan } = await home.importPlan(writingPlan("Crash", CHAIN));
  let app = await open();
  await openEditor(app, "Crash");
  await app.fill("Title of step 2", "Renamed");
  await app.see("Saving this needs no new approval");
  await app.fill("Risks", "The disk may be full.");
  await app.see(/Saving this will need a new approval Draft saved/);
  await app.kill();

  app = await open();
  await openEditor(app, "Crash", "Source");
  await app.see(/The disk may be full.*2\. Renamed/);
  await app.click("textbox", "Source of the plan");
  await app.chord(Key.CONTROL, Key.END);
  await app.press(["", "4. Broken", "   ```yaml step", "tool: [", "```"].join(Key.ENTER));
  await app.see(/Line \d+.*Draft saved/);
  await app.checkScreen("editor-source");
  await app.kill();

  app = await open();
  await openEditor(app, "Crash");
  await app.see("the other views open only once it can be read");
  await app.click("textbox", "Source of the plan");
  await app.chord(Key.CONTROL, Key.END);
  await app.press(Key.ARROW_UP, Key.END, Key.BACK_SPACE, "data.value", Key.ENTER, "with: { value: 7 }");
  await app.see(/No problems.*Draft saved/);
  await app.click("tab", "Document");
  await app.find("textbox", "Title of step 4");
  await saveVersion(app);
  await app.see("Saved as version 2");
  assert.match(await exported(home, plan), /disk may be full[^]*2\. Renamed[^]*data\.value/);
});

windowTest(
  "a version that arrives meanwhile is merged, and collisions show side by side",
  async ({ home, open }) => {
    const { plan } = await home.importPlan(writingPlan("Merge", CHAIN));
    const app = await open();
    await openEditor(app, "Merge");
    await app.fill("Objective", "My objective.");
    await app.fill("Title of step 1", "My title");
    await app.fill("File", "mine.txt");
    await app.see("Draft saved");
    const theirs = writingPlan("Merge", [...CHAIN, ["d", ["c"]]], "Their objective.").replace(
      "a.txt",
      "theirs.txt",
    );
    await home.importPlan(theirs, plan);
    await app.see(/Version 2, by .* arrived while you were editing/);

    await saveVersion(app, "Mine too");
    const file = await app.find("group", /: File$/);
    await app.see(/Your draft.*mine\.txt.*Version 2.*theirs\.txt/, file);
    await app.click("button", "Keep theirs", file);
    await app.click("button", "Keep both");
    await app.checkScreen("editor-collisions");
    await app.click("button", "Save version", await app.find("dialog"));
    await app.see("Saved as version 3, together with the changes of version 2");
    assert.match(
      await exported(home, plan),
      /Their objective\.\s+My objective\.[^]*1\. My title[^]*theirs\.txt[^]*4\. Write d/,
    );
  },
);

windowTest("inputs, budget, undo, failure rules and tests are set in plain words", async ({ home, open }) => {
  const { plan } = await home.importPlan(writingPlan("Settings", CHAIN));
  const app = await open();
  await openEditor(app, "Settings");
  await app.click("button", "Add an input");
  await app.fill("Usual value", "May");
  await app.fill("Cost, at most", "2,50");
  await app.fill("Time, at most", "1.5");
  await app.click("button", "Have the run test the outcome");
  await app.fill("What must be true at the end, in words", "Something was written");
  await pick(app, "Add a condition", /^Size/);
  await app.checkScreen("editor-plan-settings");

  await app.click("button", "Step 1");
  await pick(app, /^Action: /, /^Run a command/);
  await app.see("High risk");
  await app.click("button", "Save version");
  await app.see("Put 1 problem right first");
  await app.checkScreen("editor-problems");
  await app.click("button", /^Step 1 “Command” is missing/);
  for (let items = 0; items < 2; items++) await app.click("button", "Add an item to “Command”");
  await app.fill("Command 1", "touch");
  await pick(app, "Use a result or an input in “Command 2”", /^Input 1/);
  await app.see("Cannot be undone");
  await app.checkScreen("editor-command");
  await app.click("switch", "Approval point");
  await pick(app, "Add an undo action", /^Delete a file/);
  await app.fill("File", "May");
  await app.choose("If this step fails", "Undo the earlier steps");
  await app.fill("Times to try again first", "2");
  await app.fill("Give up after", "5");
  await app.checkScreen("editor-failure");

  await app.click("button", "Step 2");
  await pick(app, /^Action: /, /web/i);
  await pick(app, /^More ·?\s?[A-Z]/, "Headers");
  await app.click("button", "Add a value to “Headers”");
  await app.fill("Name 1 in “Headers”", "accept");
  await app.fill("accept", "text/csv");
  await app.checkScreen("editor-request");
  await pick(app, /^Action: /, /^A person does it/);
  await app.click("button", "Who: Anyone");
  await app.press("Finance");
  await app.click("option", /Finance/);
  await app.click("button", "Plan settings");
  await app.fill("Name", "Billing month");
  await saveVersion(app);
  await app.see("Saved as version 2");

  const markdown = await exported(home, plan);
  const wanted = [
    /max_cost: "?2\.50/,
    /max_wall_time: 1m30s/,
    /billing_month:[^]*May/,
    /touch[^]*\{\{ inputs\.billing_month \}\}/,
    /approval: true/,
    /undo:[^]*file\.delete/,
    /retries: 2/,
    /then: rollback/,
    /timeout: 5m/,
    /owner: Finance/,
    /steps\.c\.output\.bytes > 0/,
  ];
  for (const pattern of wanted) assert.match(markdown, pattern);
  await app.click("button", "Show exact form");
  await app.checkScreen("plan-read-settings");
});

windowTest(
  "a plan starts from an example or a copy, gets its own folder, and is archived and restored",
  async ({ home, open }) => {
    await home.init();
    const app = await open();
    const choose = async (menu: string, item: string | RegExp) => {
      await app.click("button", menu);
      await app.click("menuitem", item);
    };
    const shelf = async (...flags: string[]) =>
      (await home.cli<{ title: string }[]>(["plan", "list", ...flags])).map(({ title }) => title);
    await app.goTo("Plans");
    await choose("New plan", "From an example");
    await app.click("radio", "Publish the price list");
    await app.checkScreen("editor-examples");
    await app.click("button", "Create plan");
    await app.see("No problems");
    await app.checkScreen("editor-example");
    await app.click("button", "Close");

    await choose("More about this plan", "Make a copy…");
    await app.fill("Name", "Second list" + Key.ENTER);
    await app.fill("Title of step 1", "Changed");
    await saveVersion(app);
    await choose("Version 2", /^Version 1/);
    await app.see("This is version 1. The latest is version 2.");
    await app.click("button", "Show the latest");
    await app.see("Changed");

    const folder = home.write("../own/keep.txt", "").replace("/keep.txt", "");
    await choose("More about this plan", "Choose its working folder…");
    await app.click("radio", "A folder of its own");
    await app.fill("Folder", folder);
    await app.checkScreen("plan-folder");
    await app.click("button", "Use this folder");
    await app.unlock();
    await app.see(`Working folder ${folder}`);

    await choose("More about this plan", "Archive plan");
    await app.see("This plan is archived");
    assert.deepEqual(await shelf(), ["Publish the price list"]);
    await app.click("button", "Restore");
    await app.see("Plan restored");
    assert.equal((await shelf()).length, 2);
  },
);
