import assert from "node:assert/strict";
import { card, drag, pick, plug, saveVersion, seeFocus, seeLinks, shapeOf, tabTo } from "./editor-support.ts";
import { type Home, Key, PASSPHRASE, until, windowTest } from "./support/index.ts";

const PRICES = "tea,2.50";

/** What both tests build: read a file, write two copies side by side, read one back, and log it. */
async function assertBuiltAndRan(home: Home) {
  const run = await until("the run to complete", async () => {
    const runs = await home.cli<{ run: string; plan: string; status: string }[]>(["runs"]);
    return runs.find(({ status }) => status === "completed");
  });
  assert.deepEqual(await shapeOf(home, run.plan), [
    "Read <",
    "Publish < Read",
    "Archive < Read",
    "Verify < Archive, Publish",
    "Log < Verify",
  ]);
  assert.deepEqual(
    ["public.csv", "archive.csv", "log.txt"].map((file) => home.read(file)),
    [PRICES, PRICES, `Sent ${PRICES}`],
  );
}

// Keys only ever put text in a field that was clicked.
windowTest("a five-step branching plan is built, approved and run with the mouse", async ({ home, open }) => {
  await home.init();
  home.write("prices.csv", PRICES);
  const app = await open();
  const fillIn = async (title: string, action: RegExp, file: string) => {
    await app.fill("Title", title);
    await pick(app, /^Action: /, action);
    await app.fill("File", file);
  };

  await app.goTo("Plans");
  await app.click("button", "New plan");
  await app.click("menuitem", "Blank plan");
  await app.fill("Name", "Share the prices");
  await app.checkScreen("editor-new-plan");
  await app.click("button", "Create plan");
  await app.see("Done condition");
  await app.checkScreen("editor-blank");
  await app.click("tab", "Graph");
  await app.click("button", "Add the first step");
  await app.click("button", /^Action: /);
  await app.checkScreen("editor-actions");
  await app.click("option", /^Read a file/);
  await app.see("“File” is missing.");
  await app.see("1 problem", await card(app, 1));
  await app.fill("File", "prices.csv");
  await app.fill("Title", "Read");
  await app.see("Low risk No problems", await app.find("region", "State of the draft"));

  for (const [number, title, file] of [
    [2, "Publish", "public.csv"],
    [3, "Archive", "archive.csv"],
  ] as const) {
    await (await plug(app, 1)).click();
    await app.find("heading", `Step ${number}`);
    await fillIn(title, /^Write a file/, file);
    await pick(app, "Use a result or an input in “Content”", /^Text/);
    await app.see(/^Text from step 1 ?$/, await app.find("textbox", "Content"));
  }
  await app.see("Medium risk No problems Saving this will need a new approval");

  await (await plug(app, 2)).click();
  await app.find("heading", "Step 3");
  await fillIn("Log", /^Add to a file/, "log.txt");
  await seeLinks(app, "2<1 3<2 4<1");
  await app.click("button", "More about this step");
  await app.click("menuitem", /^Move down/);
  await seeLinks(app, "2<1 3<1 4<2");

  // The new layout follows the links, and moves the arrow.
  await until("a click on the arrow", async () => {
    const origin = await plug(app, 2);
    await app.driver.actions().move({ origin, y: 18 }).click().pause(300).perform();
    return (await app.all("button", "Insert step")).length > 0;
  });
  await app.click("button", "Insert step");
  await seeLinks(app, "2<1 3<1 4<2 5<4");
  await fillIn("Verify", /^Read a file/, "public.csv");
  await drag(app, { origin: await plug(app, 3) }, { origin: await card(app, 4) });
  await seeLinks(app, "2<1 3<1 4<2 4<3 5<4");
  await pick(app, "Add a condition", /^Text/);
  await app.choose("Test of condition 1", "contains");
  await app.fill("Value of condition 1", "tea");
  await app.checkScreen("editor-check");

  await app.click("button", "Fit the whole plan");
  await until("step 5 to come into view", async () => (await card(app, 5)).click().then(() => true));
  await app.fill("Text to add", "Sent ");
  await pick(app, "Use a result or an input in “Text to add”", /^Text/);
  await app.see("No problems");
  await app.checkScreen("editor-graph");
  await saveVersion(app, "First draft");

  await app.click("tab", "Read");
  await app.see("Checks that Text contains “tea”");
  assert.doesNotMatch(await app.text(), /\{\{|yaml/);
  await app.checkScreen("plan-read");
  await app.click("button", "Review and approve");
  await app.click("button", "Approve and run");
  await app.fill("Passphrase", PASSPHRASE);
  await app.click("button", "Sign");
  await assertBuiltAndRan(home);
});

windowTest(
  "a five-step branching plan is built, approved and run with the keyboard",
  async ({ home, open }) => {
    await home.init();
    home.write("prices.csv", PRICES);
    const app = await open();
    await app.driver.executeScript(
      "addEventListener('pointerdown', () => (window.usedPointer = true), true)",
    );
    const activate = async (name: RegExp) => {
      await tabTo(app, name);
      await app.press(Key.ENTER);
    };
    const pickByTyping = async (button: RegExp, words: string) => {
      await activate(button);
      await app.find("option");
      await app.press(words);
      // The list picks its first match a moment after the last key.
      await app.driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
      await app.press(Key.ENTER);
      await app.gone("option");
    };
    const fillIn = async (number: number, title: string, action: string, file: string) => {
      await seeFocus(app, new RegExp(`^Title of step ${number}$`));
      await app.press(title);
      await app.chord(Key.CONTROL, Key.ENTER);
      await pickByTyping(/^Action: /, action);
      await seeFocus(app, /^Action: /);
      await tabTo(app, /^File$/);
      await app.press(file);
    };
    const backToStep = async (number: number) => {
      await app.press(Key.ESCAPE);
      await seeFocus(app, new RegExp(`^Step ${number}$`));
    };

    await activate(/^Plans/);
    await activate(/^New plan$/);
    await seeFocus(app, /^Blank plan$/);
    await app.press(Key.ENTER);
    await seeFocus(app, /^Name$/);
    await app.press("Share the prices", Key.ENTER);
    await app.see("Done condition");
    await tabTo(app, /^Objective$/);
    await app.press("Let everyone see the **new** prices.");
    await activate(/^Add the first step$/);
    await fillIn(1, "Read", "read a file", "prices.csv");
    await backToStep(1);

    await app.press("n");
    await fillIn(2, "Publish", "write a file", "public.csv");
    await pickByTyping(/in “Content”$/, "text");
    await backToStep(2);
    await app.press(Key.ARROW_UP);
    await app.chord(Key.CONTROL, "b");
    await fillIn(3, "Archive", "write a file", "archive.csv");
    await pickByTyping(/in “Content”$/, "text");
    await backToStep(3);

    await app.press("n");
    await fillIn(4, "Verify", "read a file", "public.csv");
    await pickByTyping(/^Wait for a step$/, "publish");
    await seeFocus(app, /^Wait for a step$/);
    await pickByTyping(/^Add a condition$/, "text");
    await app.see("Checks that Text is not empty");
    await backToStep(4);
    await app.press("n");
    await fillIn(5, "Log", "add to a file", "log.txt");
    await tabTo(app, /^Text to add$/);
    await app.press("Sent ");
    await pickByTyping(/in “Text to add”$/, "text");
    await app.see("No problems");
    await app.checkScreen("editor-document");

    await app.chord(Key.CONTROL, "s");
    await seeFocus(app, /^Note$/);
    await app.checkScreen("editor-save");
    await app.press("First draft", Key.ENTER);
    await app.see("Saved as version 2");
    await activate(/^Review and approve$/);
    await until("the outcome", async () => (await app.find("button", "Approve and run")).isEnabled());
    await activate(/^Approve and run$/);
    await seeFocus(app, /^Passphrase$/);
    await app.press(PASSPHRASE, Key.ENTER);
    await assertBuiltAndRan(home);
    assert.equal(await app.driver.executeScript("return window.usedPointer"), null);
  },
);
