import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { openEditor, saveVersion } from "./editor-support.ts";
import { freePort, Key, until, windowTest } from "./support/index.ts";
import { outcomeOf, planOf } from "./support/plans.ts";

const CLAIMS = 500;

windowTest("a person decides 500 claims, and signs the payments that follow", async ({ home, open }) => {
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
  await home.addBank(`http://127.0.0.1:${port}`);
  const people = ["Ana Silva", "Ben Okafor", "Chloe Martin"];
  const claims = Array.from(
    { length: CLAIMS },
    (_, at) => `C-${at + 1},${people[at % 3]},Hotel,${120 + at}.50\n`,
  );
  home.write("claims.csv", `Claim,Employee,Category,Amount\n${claims.join("")}`);
  const body = { reference: "{{ item.Claim }}", amount: "{{ item.Amount }}", currency: "EUR" };
  await home.importPlan(
    planOf("Pay the exceptions", [
      ["Read the claims", { id: "claims", tool: "table.read", with: { path: "claims.csv" } }],
      ["Decide the exceptions", { id: "decide" }],
      [
        "Pay each claim",
        {
          for_each: "steps.claims.output.rows",
          tool: "http.request",
          with: { connection: "bank", method: "POST", url: "/payments", body },
        },
      ],
    ]),
  );
  const app = await open();

  await openEditor(app, "Pay the exceptions");
  await app.click("button", "Step 2");
  await app.click("button", "Ask for…");
  await app.click("menuitem", "A decision for each row");
  await app.find("button", "The rows to decide on: Rows from step 1");
  await app.fill("Question", "Should these claims be paid?");
  await app.checkScreen("asking-editor");
  await app.click("button", "Step 3");
  await app.click("button", /^Repeat it for each item of/);
  await app.click("option", /^Decisions → Approved/);
  await app.click("button", "Step 2");
  await app.fill("Later steps call it", "Exceptions");
  await app.see("Done for each item in Exceptions → Approved from step 2");
  await app.click("button", "Ask for…");
  await app.click("menuitem", "A date");
  await (await app.find("textbox", "Question", await app.find("group", "Question 2"))).sendKeys("Checked on");
  await saveVersion(app);
  await app.see(
    "Asks “Should these claims be paid?”: approve or reject each of Rows from step 1, with a reason",
  );
  await app.checkScreen("asking-read");

  await app.click("button", "Review and approve");
  await app.see("Asks a person at step 2. What step 3 does cannot be known yet", await outcomeOf(app));
  await app.click("button", "Approve and run");
  await app.unlock();
  await app.see("500 rows: 0 approved, 0 rejected, 500 to decide");
  assert.ok((await app.all("row")).length < 40, "only the rows in sight are drawn");
  await app.click("button", "Approve row 1");
  await app.fill("Reason for row 1", "The conference hotel");
  await app.press(Key.ENTER, Key.ARROW_DOWN, Key.ARROW_DOWN, "a");
  await app.fill("Checked on", "01/02/2026");

  await app.goTo("Inbox");
  await app.click("button", /^Answer/);
  await app.see("2 approved, 0 rejected, 498 to decide");
  await app.fill("One reason for these rows", "Over the limit");
  await app.click("button", "Reject the rest");
  await app.checkScreen("asking-form");
  await app.click("button", "Sign and go on");
  await app.see("Showing the 1 row to put right.");
  await app.see("“01/02/2026” can be read in two ways.");
  await app.checkScreen("asking-faults");
  await app.fill("Reason for row 3", "Agreed beforehand");
  await app.fill("Checked on", "1 Feb 2026");
  await app.click("button", "Sign and go on");

  await app.click("button", "Review and sign");
  await app.see("Pays 243.00 EUR in 2 payments.", await outcomeOf(app));
  await app.checkScreen("asking-outcome");
  assert.deepEqual(paid, []);
  await app.click("button", "Approve and go on");
  await until("the payments", () => paid.length === 2);
  assert.deepEqual(paid, [
    { reference: "C-1", amount: 120.5, currency: "EUR" },
    { reference: "C-3", amount: 122.5, currency: "EUR" },
  ]);
  await app.see("The run is complete.");
  await app.see(
    /2026-02-01.*C-3 Chloe Martin Hotel 122.50 approved Agreed beforehand/,
    await app.find("region", "Answers to step 2"),
  );
  await app.checkScreen("asking-answered");
  bank.close();
});
