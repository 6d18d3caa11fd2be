import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Forms, saveVersion } from "./editor-support.ts";
import { freePort, REPOSITORY, windowTest } from "./support/index.ts";
import { outcomeOf, sheetsOf } from "./support/plans.ts";

const SAMPLE = join(REPOSITORY, "examples/pay-approved-expenses/files/claims/claims.xlsx");

windowTest("expenses are paid by a plan that is built with no template typed", async ({ home, open }) => {
  const paid: unknown[] = [];
  const bank = createServer((request, reply) => {
    void json(request).then(
      (body) => reply.end(JSON.stringify({ id: paid.push(body) })),
      () => reply.end("{}"),
    );
  });
  const port = await freePort();
  await once(bank.listen(port, "127.0.0.1").unref(), "listening");
  await home.init();
  const url = `http://127.0.0.1:${port}`;
  await home.addBank(url, "--amounts", "minor");
  home.write("claims.xlsx", readFileSync(SAMPLE));
  const app = await open();
  const forms = await Forms.onBlankPlan(app, home, "Pay approved expenses");
  await forms.addStep("Read the claims", "Read a table");
  await forms.file("claims.xlsx");
  await forms.choose("Sheet", "Claims");
  await forms.addStep("Keep the open ones", "Filter rows");
  await forms.keepRows("all", ["Paid on", "is empty"], ["Decision", "is not", "rejected"]);

  for (const [sheet, key] of [
    ["Limits", "Category"],
    ["Rates", "Currency"],
  ] as const) {
    await forms.addStep(`Read ${sheet}`, "Read a table");
    await forms.sameFile("claims.xlsx");
    await forms.choose("Sheet", sheet);
    await forms.addStep(`Look each claim up in ${sheet}`, "Join two tables");
    await forms.matchOn([key]);
    await app.choose("From the first table, keep", "Every row, with or without a match");
  }

  await forms.addStep("Convert to pounds", "Work out columns");
  await forms.entry("New columns", "Pounds");
  await forms.formula("Pounds", "Amount", ["times …", { pick: "Rate" }], ["rounded to … places"]);
  await forms.addStep("Take those within their limit", "Filter rows");
  await forms.keepRows("all", ["Pounds", "is at most", { pick: "Limit" }]);
  await forms.addStep("Find the exceptions", "Filter rows");
  await forms.choose("Rows", "Rows from step 7");
  await forms.keepRows("any", ["Pounds", "is more than", { pick: "Limit" }], ["Limit", "is empty"]);

  await forms.addStep("Decide the exceptions");
  await app.click("button", "Ask for…");
  await app.click("menuitem", "A decision for each row");
  await app.find("button", "The rows to decide on: Rows from step 9");
  await app.fill("Question", "Should these claims be paid?");
  await forms.columns("Columns that they see", "Claim", "Pounds", "Limit");

  await forms.addStep("Note the decisions", "Change rows in a table");
  await forms.sameFile("claims.xlsx");
  await forms.choose("Rows", "Decisions → All rows from step 10");
  await forms.columns("Find each row by", "Claim");
  await forms.columns("Columns", "decision", "decision_reason");

  await forms.addStep("Gather all that is to be paid", "Stack tables");
  await forms.choose("Tables 1", "Rows from step 8");
  await app.find("button", "Tables 2: Decisions → Approved from step 10");
  await app.find("grid", "Out: 6 rows");

  await forms.addStep("Pay each claim", "Call a web service");
  await forms.repeatFor("Rows from step 12");
  await app.choose("Connection", "bank");
  await app.click("button", "POST");
  await forms.write("Address", "/payouts");
  await forms.entry("Content", "reference");
  await forms.write("reference", { chip: "Claim" });
  await forms.entry("Content", "amount");
  await forms.write("amount", { chip: "Pounds", lines: [["in cents"]] });
  await forms.entry("Content", "currency");
  await forms.write("currency", "GBP");
  await app.checkScreen("expenses-payment");

  await forms.addStep("Note the day of payment", "Change rows in a table");
  await forms.sameFile("claims.xlsx");
  await forms.choose("Rows", "Items that are done from step 13");
  await forms.columns("Find each row by", "Claim");
  await forms.entry("Write into every row", "Paid on");
  await forms.write("Paid on", { chip: "Today" });
  await app.see("No problems", await app.find("region", "State of the draft"));

  await saveVersion(app);
  await app.click("button", "Review and approve");
  await app.see("Asks a person at step 10.", await outcomeOf(app));
  await app.click("button", "Approve and run");
  await app.unlock();
  await app.see("2 rows: 0 approved, 0 rejected, 2 to decide");
  await app.click("button", "Approve row 1");
  await app.fill("Reason for row 1", "Trade fair week");
  await app.click("button", "Reject row 2");
  await app.fill("Reason for row 2", "No receipt");
  await app.click("button", "Sign and go on");

  await app.click("button", "Review and sign");
  await app.see("Pays 525.84 GBP in 5 payments", await outcomeOf(app));
  assert.equal(paid.length, 0);
  await app.click("button", "Approve and go on");
  await app.see("The run is complete.");
  bank.close();

  const cents = { "EX-302": 3850, "EX-303": 13828, "EX-305": 9473, "EX-307": 4004, "EX-304": 21429 };
  assert.deepEqual(
    paid,
    Object.entries(cents).map(([reference, amount]) => ({ reference, amount, currency: "GBP" })),
  );
  const columns = ["Claim", "Decision", "Decision reason", "Paid on"];
  const today = new Date().toLocaleDateString("sv");
  const [lines] = await sheetsOf(home, "claims.xlsx", { sheet: "Claims", columns });
  assert.deepEqual(lines?.slice(1), [
    "EX-301,,,2025-05-16",
    `EX-302,,,${today}`,
    `EX-303,,,${today}`,
    `EX-304,approved,Trade fair week,${today}`,
    `EX-305,,,${today}`,
    "EX-306,rejected,No receipt,",
    `EX-307,,,${today}`,
  ]);
});
