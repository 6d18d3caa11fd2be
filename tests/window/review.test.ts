import assert from "node:assert/strict";

import { join } from "node:path";

import { FIRST, RETITLED, REVISED, TITLE } from "./review.plans.ts";
import { type App, Key, NAME, until, windowTest } from "./support/index.ts";

function texts(app: App, selector: string) {
  return app.driver.executeScript<string[]>(
    "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText?.trim() ?? '')",
    selector,
  );
}

async function openChanges(app: App) {
  await app.openPlan(TITLE);
  await app.click("tab", /^Changes/);
}

/** Double-clicks a word, as a reader does to select it. */
async function selectWord(app: App, word: string) {
  const point = await until(`the word ${word}`, () =>
    app.driver.executeScript<{ x: number; y: number } | null>(
      `const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
       while (walker.nextNode()) {
         const at = walker.currentNode.data.indexOf(arguments[0]);
         if (at < 0) continue;
         const range = new Range();
         range.setStart(walker.currentNode, at + 1);
         range.setEnd(walker.currentNode, at + 2);
         const { x, y, height } = range.getBoundingClientRect();
         return { x: Math.round(x), y: Math.round(y + height / 2) };
       }
       return null;`,
      word,
    ),
  );
  await app.driver.actions().move(point).doubleClick().perform();
}

windowTest("an approver sees what changed since the version that they signed", async ({ home, open }) => {
  await home.init();
  const { plan } = await home.importPlan(FIRST);
  await home.cli(["approve", plan, "--version", "1"]);
  await home.importPlan(RETITLED, plan);
  await home.importPlan(REVISED, plan);
  const app = await open();
  await openChanges(app);

  await app.find("heading", "7 changes since version 1, which you last reviewed");
  await app.see(`${NAME} approved it`, await app.find("region", "Versions"));
  await app.checkScreen("changes-tracked");
  await app.click("button", "Show 2 more");
  const sentences = await texts(app, "[aria-label='What changed'] li");
  assert.deepEqual(
    sentences.map((text) => text.split("\n")[0]),
    [
      "Risk rose from Medium to High.",
      "Step 5 is new: Run the command ./notify --all.",
      "Step 3 now acts on publicdirection mark.csv instead of prices.csv.",
      "The step “Back up the old list” was removed.",
      "“Check that Sales can open it” moved from step 5 to step 1.",
      "The section “Objective” now says “ten” instead of “three”.",
      "Step 4: the title changed from “Note it in the log” to “Note it in the daily log”.",
    ],
  );
  assert.match(sentences.at(-1) ?? "", /Cosmetic\. A tool does this step/);
  assert.deepEqual(await texts(app, "[data-comment-section=Objective] :is(del, ins)"), ["three", "ten"]);
  assert.doesNotMatch(await app.text(), /Read the draft|\u202E/);

  await app.click("button", "1 step unchanged");
  await app.see("Read the draft");
  await app.press("j");
  assert.match((await texts(app, ":focus")).join(), /Back up the old list/);
  await app.checkScreen("changes-steps");

  await app.click("radio", "Side by side");
  await app.see("Not there yet");
  await app.click("button", /Step 3 now acts on/);
  await app.checkScreen("changes-sides");

  await app.click("radio", "On the graph");
  await app.see("prices.csv", await app.find("region", "The selected step"));
  await app.checkScreen("changes-graph-step");
  await app.click("button", "Close the step");
  await app.click("button", "Fit the whole plan");
  await until("a mark on each step that changed", async () => (await texts(app, "[data-mark]")).length >= 5);
  assert.match((await texts(app, "[data-mark=removed]")).join(), /Back up the old list/);
  assert.match((await texts(app, "[data-mark=added]")).join(), /Notify the shop/);
  assert.match((await texts(app, "[data-mark=moved]")).join(), /Check that Sales can open it/);
  await app.checkScreen("changes-graph");

  await app.click("button", /^Review and approve/);
  await app.see("Runs 1 command");
  await app.see(
    "Risk rose from Medium to High.",
    await app.find("region", "Changes", await app.find("dialog")),
  );
  await app.checkScreen("changes-in-approval");
  await app.click("button", "See them in the plan");
  await app.find("list", "Tracked changes", await app.find("dialog", /^7 changes since/));
  await app.checkScreen("changes-in-approval-detail");
});

windowTest(
  "any two versions are compared, an old one is restored, and a page is saved",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(FIRST);
    const app = await open();
    await openChanges(app);
    await app.see("This is the first version");
    await app.checkScreen("changes-first");

    await home.importPlan(RETITLED, plan);
    await home.importPlan(REVISED, plan);
    await app.see("Version 3 has arrived.");
    await app.click("button", "See what changed");
    await app.find("heading", /changes since version 1, which you last reviewed/);
    await app.choose("Compare to", "Version 2");
    await app.see("Only cosmetic");

    await app.click("button", "More about version 1");
    await app.click("menuitem", "Restore this version…");
    await app.find("dialog", "Restore version 1?");
    await app.checkScreen("changes-restore");
    await app.click("button", "Restore");
    await app.see("The step “Notify the shop” was removed.");
    await app.see("Restored version 1", await app.find("region", "Versions"));
    assert.deepEqual((await home.cli(["plan", "diff", plan, "1", "4"])).changes, []);

    await app.click("button", "Export these changes as a page");
    await app.chooseFile("Export as a page", join(home.workspace, "changes.html"));
    await app.see("The page was saved.");
    assert.match(home.read("changes.html"), /Risk fell from High to Medium\.[^]*<svg/);
  },
);

windowTest(
  "comments survive a crash, follow their step, and go with a request for changes",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(FIRST);
    let app = await open();
    await app.openPlan(TITLE);
    await selectWord(app, "three");
    await app.click("button", "Comment");
    await app.fill("Your comment", "Is that <b>soon</b> enough?");
    await until("the text to be stored", async () =>
      (await texts(app, "aside [aria-busy=false]")).includes("Kept, not sent"),
    );
    await app.checkScreen("comments-writing");
    await app.kill();

    app = await open();
    await app.openPlan(TITLE);
    await app.click("button", "Comments Unsent");
    assert.equal(
      await (await app.find("textbox", "Your comment")).getAttribute("value"),
      "Is that <b>soon</b> enough?",
    );
    await app.click("button", "Send");
    await app.see(
      "three Test Approver just now Is that <b>soon</b> enough?",
      await app.find("listitem", "Objective"),
    );
    for (const [step, text] of [
      [2, "Keep this."],
      [3, "Is this the file that Sales opens?"],
      [4, "Never mind."],
    ] as const) {
      await app.click("button", new RegExp(`^Comment on step ${step}`));
      await app.fill("Your comment", text);
      await app.chord(Key.CONTROL, Key.ENTER);
      await app.find("button", new RegExp(`^1 comment on step ${step}`));
    }
    await app.click("button", "Resolve", await app.find("listitem", "Step 4: Note it in the log"));
    await app.find("button", "1 resolved");

    await home.importPlan(REVISED, plan);
    await app.goTo("Inbox");
    await app.openPlan(TITLE);
    await app.see("Removed since version 1", await app.find("listitem", "Back up the old list"));
    const followed = await app.find("listitem", "Step 3: Replace the published list");
    await app.see("Changed since version 1", followed);
    await app.click("button", "Reply", followed);
    await app.fill("Your reply", "Still the wrong file.");
    await app.click("button", "Send");
    await app.gone("textbox", "Your reply");
    await app.checkScreen("comments");
    await app.click("button", "Copy as feedback");
    await app.see("The feedback was copied.");

    await app.click("button", /^Review and approve/);
    await app.click("button", /^Request changes/);
    await app.fill("What should change?", "Not yet.");
    await app.click("button", "The open comments go with your request");
    await app.checkScreen("comments-request");
    await app.click("button", "Send the request");
    await app.see("Changes requested.");
    const { decision } = await home.cli<{ decision: { note: string } }>(["plan", "feedback", plan]);
    assert.match(
      decision.note,
      /^Not yet\.[^]*> three[^]*Step 3: Replace the published list[^]*Still the wrong file/,
    );
    assert.doesNotMatch(decision.note, /Never mind/);
  },
);

windowTest("the palette finds plans, runs and commands from the keyboard", async ({ home, open }) => {
  await home.init();
  const { plan } = await home.importPlan(FIRST);
  home.write("draft.csv", "Price");
  await home.cli(["approve", plan, "--version", "1"]);
  await home.cli(["run", plan], 4);
  const app = await open();
  const choose = async (words: string, option: RegExp) => {
    await app.chord(Key.CONTROL, "k");
    await app.find("dialog", "Search and commands");
    await app.press(words);
    await until(`${option} to come first`, async () =>
      option.test((await texts(app, "[role=option][aria-selected=true]")).join()),
    );
    await app.press(Key.ENTER);
    await app.gone("dialog", "Search and commands");
  };

  await choose("shared drive", /^Publish the price list/);
  await app.find("tab", "Read");
  await app.chord(Key.CONTROL, "k");
  await app.find("option", /^Run of Publish/);
  await app.checkScreen("palette");
  await app.press("zzz");
  await app.see("Nothing matches");
  await app.checkScreen("palette-nothing");
  await app.press(Key.ESCAPE);
  await app.gone("dialog");

  await choose("add comment", /^Add a comment/);
  await app.find("textbox", "Your comment");
  await app.press("go? jk");
  await app.chord(Key.CONTROL, Key.ENTER);
  await app.see("go? jk", await app.find("listitem", "The whole plan"));

  await app.press("?");
  await app.see("Show or hide comments", await app.find("dialog", "Keyboard shortcuts"));
  await app.checkScreen("palette-shortcuts");
  await app.press(Key.ESCAPE);
  await app.gone("dialog");
  await app.press("g", "p");
  await app.find("heading", "Plans");
  await choose("run of", /^Run of Publish/);
  await app.see("Check that Sales can open it");
});
