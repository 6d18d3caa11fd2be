import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Forms, saveVersion } from "./editor-support.ts";
import { REPOSITORY, windowTest } from "./support/index.ts";
import { sheetsOf } from "./support/plans.ts";

const SAMPLES = join(REPOSITORY, "examples/close-the-month/files/month-end");
const RESULT = "reconciliation.xlsx";

windowTest("the month is closed by a plan that is built with no template typed", async ({ home, open }) => {
  await home.init();
  for (const name of ["ledger.xlsx", "bank.csv"]) home.write(name, readFileSync(join(SAMPLES, name)));
  const app = await open();
  const forms = await Forms.onBlankPlan(app, home, "Close the month");
  await forms.addStep("Read the ledger", "Read a table");
  await forms.file("ledger.xlsx");
  await forms.addStep("Read the bank's export", "Read a table");
  await forms.file("bank.csv");

  await forms.addStep("Add up by reference", "Group and total rows");
  await forms.columns("Group by", "Reference");
  await forms.columns("Add up", "Amount");
  await forms.addStep("Name the total", "Choose columns");
  await forms.entry("New names", "sum_Amount");
  await forms.write("sum_Amount", "In the bank");

  await forms.addStep("Put it beside the ledger", "Join two tables");
  await forms.choose("First table", "Rows from step 1");
  await forms.matchOn(["Reference"]);
  await app.checkScreen("close-join");

  await forms.addStep("Take those that agree", "Filter rows");
  await forms.keepRows("all", ["Amount", "is", { pick: "In the bank" }]);
  await forms.addStep("Write the matched rows", "Write a table");
  await forms.write("File", RESULT);
  await forms.name("Sheet", "Matched");

  await forms.addStep("Take those that differ", "Filter rows");
  await forms.choose("Rows", "Rows from step 5");
  await forms.keepRows("all", ["Amount", "is not", { pick: "In the bank" }]);
  await forms.addStep("Write the doubtful rows", "Write a table");
  await forms.sameFile(RESULT);
  await forms.name("Sheet", "Doubtful");

  for (const [only, first, second] of [
    ["ledger", 1, 2],
    ["bank", 2, 1],
  ]) {
    await forms.addStep(`Find what only the ${only} has`, "Join two tables");
    await forms.choose("First table", `Rows from step ${first}`);
    await forms.choose("Second table", `Rows from step ${second}`);
    await forms.matchOn(["Reference"]);
    await app.choose("From the first table, keep", "The rows that have no match");
  }
  await forms.addStep("Put those together", "Stack tables");
  await app.find("button", "Tables 2: Rows from step 11");
  await app.checkScreen("close-stack");
  await app.click("button", "Leave its cells empty");
  await forms.addStep("Write the unmatched rows", "Write a table");
  await forms.sameFile(RESULT);
  await forms.name("Sheet", "Unmatched");
  await app.see("No problems", await app.find("region", "State of the draft"));

  await saveVersion(app);
  await app.click("button", "Review and approve");
  await app.see("Writes 1 file.");
  await app.click("button", "Approve and run");
  await app.unlock();
  await app.see("The run is complete.");

  const compared = ["Reference", "Amount", "In the bank"];
  assert.deepEqual(
    await sheetsOf(
      home,
      RESULT,
      { sheet: "Matched", columns: compared },
      { sheet: "Doubtful", columns: compared },
      { sheet: "Unmatched", columns: ["Reference", "Amount", "Bank text"] },
    ),
    [
      [
        "Reference,Amount,In the bank",
        "INV-2031,480.00,480.00",
        "RENT-05,-1450.00,-1450.00",
        "PO-7712,-642.18,-642.18",
        "INV-2036,236.40,236.40",
        "INV-2038,1310.00,1310.00",
      ],
      ["Reference,Amount,In the bank", "INV-2033,915.20,951.20", "PO-7719,-189.90,-379.80"],
      ["Reference,Amount,Bank text", "CHQ-1044,-275.00,", "FEE-0525,-12.50,ACCOUNT CHARGES"],
    ],
  );
});
