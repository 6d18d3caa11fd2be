import assert from "node:assert/strict";
import {
  card,
  CHAIN,
  drag,
  letGo,
  openEditor,
  plug,
  saveVersion,
  seeFocus,
  seeLinks,
  shapeOf,
  startDrag,
  writingPlan,
} from "./editor-support.ts";
import { type App, Key, Origin, until, windowTest } from "./support/index.ts";

async function placeOf(app: App, number: number) {
  return app.driver.executeScript<string>("return arguments[0].style.transform", await card(app, number));
}

windowTest(
  "links are made and cut by dragging, and a circle is refused with its reason",
  async ({ home, open }) => {
    const { plan } = await home.importPlan(writingPlan("Links", CHAIN));
    const app = await open();
    await openEditor(app, "Links", "Graph");

    await startDrag(app, { origin: await plug(app, 3) }, { origin: await card(app, 1) });
    await app.see("That would make a circle: step 3 already waits for step 1.");
    await app.checkScreen("editor-circle");
    await letGo(app);
    await seeLinks(app, "2<1 3<2");

    await drag(app, { origin: await plug(app, 1) }, { origin: await card(app, 3) });
    await seeLinks(app, "2<1 3<1 3<2");
    const arrow = await (
      await app.driver.findElement({ css: '[aria-label="Step 2 waits for step 1"]' })
    ).findElement({ css: ".react-flow__edgeupdater" });
    await startDrag(app, { origin: arrow }, { origin: Origin.POINTER, x: -250, y: -10 });
    await app.see("Let go to disconnect");
    await letGo(app);
    await seeLinks(app, "3<1 3<2");
    await app.click("button", "Undo");
    await seeLinks(app, "2<1 3<1 3<2");
    await app.click("button", "Redo");
    await saveVersion(app);
    await app.see("Saved as version 2");
    assert.deepEqual(await shapeOf(home, plan), ["Write a <", "Write b <", "Write c < Write a, Write b"]);
  },
);

windowTest("several steps are selected, copied, grouped, folded and deleted", async ({ home, open }) => {
  await home.importPlan(writingPlan("Several", CHAIN));
  const app = await open();
  await openEditor(app, "Several", "Graph");
  await (await card(app, 2)).click();
  await app.driver
    .actions()
    .keyDown(Key.SHIFT)
    .pause(100)
    .click(await card(app, 3))
    .keyUp(Key.SHIFT)
    .perform();
  await app.see("2 steps selected");
  await app.click("button", "Duplicate");
  await seeLinks(app, "2<1 3<2 4<1 5<4");
  await app.click("button", "Group into a phase");
  await seeLinks(app, "2<1 3<2 4.2<4.1 4<1");
  await app.checkScreen("editor-phase");
  await app.click("button", "Fold phase 4");
  await seeLinks(app, "2<1 3<2 4<1");
  await app.fill("Find a step", "c (copy)");
  await app.find("heading", "Step 4.2");
  await card(app, "4.2");

  await (await card(app, 2)).click();
  await app.press(Key.DELETE);
  await seeLinks(app, "2<1 3.2<3.1 3<1");
  for (let edits = 0; edits < 3; edits++) await app.chord(Key.CONTROL, "z");
  await seeLinks(app, "2<1 3<2");
});

windowTest(
  "a moved step stays where it was put, makes no version, and can be tidied up",
  async ({ home, open }) => {
    await home.importPlan(writingPlan("Moved", CHAIN));
    let app = await open();
    await openEditor(app, "Moved", "Graph");
    const laidOut = await placeOf(app, 2);
    await drag(app, { origin: await card(app, 2) }, { origin: Origin.POINTER, x: 120, y: 10 });
    const moved = await placeOf(app, 2);
    assert.notEqual(moved, laidOut);
    await app.see("Draft saved");
    await app.kill();

    app = await open();
    await app.openPlan("Moved");
    await app.click("tab", "Graph");
    assert.equal(await placeOf(app, 2), moved);
    await (await card(app, 2)).click();
    await app.see("b.txt", await app.find("region", "Selected step"));
    await app.checkScreen("plan-graph");
    await app.click("button", "Edit");
    await app.click("button", "Tidy up the layout");
    await until("the step to go back", async () => (await placeOf(app, 2)) === laidOut);
  },
);

windowTest(
  "the document reorders steps by drag and by key, and the order of work follows",
  async ({ home, open }) => {
    const { plan } = await home.importPlan(writingPlan("Order", CHAIN));
    const app = await open();
    await openEditor(app, "Order");
    await app.click("button", "Step 3");
    await drag(
      app,
      { origin: await app.find("button", "Step 3") },
      { origin: await app.find("button", "Step 1") },
    );
    await app.see(/Write c.*Write a.*Write b/, await app.find("list", "Steps"));
    await app.click("textbox", "Title of step 2");
    await app.chord(Key.ALT, Key.ARROW_DOWN);
    await seeFocus(app, /^Title of step 3$/);
    await saveVersion(app);
    await app.see("Saved as version 2");
    assert.deepEqual(await shapeOf(home, plan), ["Write c <", "Write b < Write c", "Write a < Write b"]);
  },
);

windowTest(
  "any step of a long plan can be reached, in the graph and in the document",
  async ({ home, open }) => {
    const steps = Array.from({ length: 400 }, (_, at): [string, string[]] => [
      `s${at + 1}`,
      at < 20 ? [] : [`s${at - 19}`],
    ]);
    await home.importPlan(writingPlan("Long", steps));
    const app = await open();
    await app.openPlan("Long");
    await app.click("tab", "Graph");
    await card(app, 1);
    await app.click("button", "Fit the whole plan");
    await app.gone("group", /^Step /);
    await app.checkScreen("plan-graph-far");
    await app.fill("Find a step", "377");
    await card(app, 377);
    await app.click("tab", "Read");
    const row = await app.find("button", "Step 377");
    await until("the step to be in view", () =>
      app.driver.executeScript(
        "const { top } = arguments[0].getBoundingClientRect(); return top > 0 && top < innerHeight",
        row,
      ),
    );
    await app.checkScreen("plan-read-long");
  },
);
