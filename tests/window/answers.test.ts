import assert from "node:assert/strict";
import { exported, openEditor, saveVersion } from "./editor-support.ts";
import { type Home, windowTest } from "./support/index.ts";
import { approveAndRun, openApproval, planOf } from "./support/plans.ts";

const TITLE = "Name the customers";

function importJoin(home: Home, customers: string) {
  home.write("orders.csv", "id,amount\nAB-1,10\nAB-2,20\n");
  home.write("customers.csv", `id,name\n${customers}`);
  const rows = (id: string) => `{{ steps.${id}.output.rows }}`;
  return home.importPlan(
    planOf(TITLE, [
      ["Read the orders", { id: "orders", tool: "table.read", with: { path: "orders.csv" } }],
      ["Read the customers", { id: "customers", tool: "table.read", with: { path: "customers.csv" } }],
      [
        "Join them",
        {
          id: "both",
          tool: "table.join",
          with: { left: rows("orders"), right: rows("customers"), on: ["id"] },
        },
      ],
      ["Save them", { tool: "table.write", with: { path: "named.csv", rows: rows("both") } }],
    ]),
  );
}

const saved = (home: Home) => home.read("named.csv").trim().split(/\r?\n/).slice(1);

windowTest("the editor asks about ids that differ by case, and one click answers", async ({ home, open }) => {
  await home.init();
  await importJoin(home, "ab-1,Ana\nAB-2,Bo\n");
  const app = await open();
  await openEditor(app, TITLE);
  await app.click("button", "Step 3");
  await app.see(/A run would stop here.*ab-1/);
  await app.checkScreen("editor-stop");
  await app.click("button", "They are different");
  await app.gone("group", "Answers");
  await app.click("button", "Undo");
  await app.click("button", "They are the same");
  await app.gone("group", "Answers");
  await saveVersion(app);
  await app.see("Saved as version 2");
  await approveAndRun(app, TITLE);
  await app.see("The run is complete.");
  assert.deepEqual(saved(home), ["AB-1,10,Ana", "AB-2,20,Bo"]);
});

windowTest("a failed run and an outcome lead to the editor with the answer given", async ({ home, open }) => {
  await home.init();
  const { plan } = await importJoin(home, "AB-1,Ana\nAB-1,Anna\nAB-2,Bo\n");
  const app = await open();
  await openApproval(app, TITLE);
  await app.find("group", "Answers");
  await app.checkScreen("outcome-stop");
  await app.click("button", "Repeat the row for each match");
  await app.see("The answer is in the step.");
  await app.click("button", "Discard all changes");
  await app.find("group", "Answers");

  await approveAndRun(app, TITLE);
  await app.find("group", "Answers");
  await app.checkScreen("run-stop");
  await app.click("button", "Take the first match");
  await saveVersion(app);
  await app.see("Saved as version 2");
  assert.match(await exported(home, plan), /several_matches: first/);
  await home.cli(["approve", plan, "--version", "2"]);
  await home.cli(["run", plan]);
  assert.deepEqual(saved(home), ["AB-1,10,Ana", "AB-2,20,Bo"]);
});
