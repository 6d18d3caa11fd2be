import assert from "node:assert/strict";
import { card, exported, openEditor, saveVersion } from "./editor-support.ts";
import { until, windowTest } from "./support/index.ts";
import { acceptConcern, approveAndRun, planOf } from "./support/plans.ts";

windowTest(
  "failed items are found on the graph and retried, and a run is done again from a step",
  async ({ home, open }) => {
    await home.init();
    const each = {
      id: "each",
      for_each: ["a", "b", "c"],
      on_failure: "skip",
      tool: "file.read",
      check: "output.text != ''",
      with: { path: "{{ item }}.txt" },
    };
    const note = { tool: "file.append", with: { path: "log.txt", content: "done\n" } };
    await home.importPlan(
      planOf("Read each", [
        ["Read the files", each],
        ["Note it", note],
      ]),
    );
    for (const name of ["a", "c"]) home.write(`${name}.txt`, `First ${name}`);
    const app = await open();
    await approveAndRun(app, "Read each");
    await app.see(/1 of \d+ items failed\./);
    await app.click("tab", "Graph");
    await app.see("2 of 3 done · 1 failed", await card(app, 1));
    await app.checkScreen("workflow-graph");
    await (await card(app, 1)).click();
    await app.choose("Show", "Failed");
    await app.find("listitem", /^2 b Failed/);
    await app.checkScreen("workflow-packets");
    await app.click("button", "Close");

    for (const name of ["a", "b"]) home.write(`${name}.txt`, `Second ${name}`);
    await app.click("button", "Retry the failed ones");
    await app.see("This goes on from an earlier run");
    await app.click("button", "Approve and run");
    await app.see("The run is complete.");
    await app.click("button", "Details of step 1");
    await app.see(/First a.*Second b.*First c/s, await app.find("list", "Items"));
    assert.equal(home.read("log.txt"), "done\n");

    await app.click("button", "Run again from step 2");
    await app.see("1 action that the earlier run already did will be done a second time");
    await acceptConcern(app, /repeats what was already done/);
    await app.checkScreen("workflow-again");
    await app.click("button", "Approve and run");
    await until("the step to be done again", () => home.read("log.txt") === "done\ndone\n");
  },
);

windowTest("a step is repeated, made conditional and verified without a formula", async ({ home, open }) => {
  const rows = { id: "rows", tool: "table.read", with: { path: "rows.csv" } };
  const note = { id: "note", tool: "data.value", with: { value: 1 } };
  const { plan } = await home.importPlan(
    planOf("Go through", [
      ["Read", rows],
      ["Note", note],
    ]),
  );
  const app = await open();
  await openEditor(app, "Go through", "Graph");
  await (await card(app, 2)).click();
  await app.click("button", /^Repeat it for each item of/);
  await app.click("option", /^Rows from step 1/);
  await app.click("button", "Several at a time");
  await app.fill("Items at a time", "8");
  await app.click("button", "Skip it unless…");
  await app.click("option", /^A part of “The item”/);
  await app.fill(/^Which part/, "email");
  await app.click("button", "Use this part");
  await app.choose("Verified by", "A rule");
  await app.click("button", "It holds if…");
  await app.click("option", /^Value/);
  await app.checkScreen("workflow-editor");
  await saveVersion(app);
  await until("the version", async () => (await exported(home, plan)).includes("for_each"));
  const saved = await exported(home, plan);
  for (const key of [
    /for_each: .*steps\.rows\.output\.rows/,
    /when: .*item\.email/,
    /workers: 8/,
    /verify: .*output\.value/,
  ])
    assert.match(saved, key);
  const { changes } = await home.cli<{ changes: { sentence: string }[] }>(["plan", "diff", plan, "1", "2"]);
  assert.ok(
    changes.some(({ sentence }) => sentence === "Step 2 is now done for each item in ‹rows from “Read”›."),
  );
});
