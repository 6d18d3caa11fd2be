import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { windowTest } from "./support/index.ts";
import { changeTerms, openApproval, outcomeOf, planOf } from "./support/plans.ts";

windowTest(
  "a field is allowed by name, and amounts in cents add up in whole units",
  async ({ home, open }) => {
    const paid: string[] = [];
    const bank = createServer((request, response) => {
      paid.push(request.url ?? "");
      response.end("{}");
    });
    await once(bank.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(bank.address() as AddressInfo).port}`;
    await home.init();
    await home.addBank(url);
    home.write("due.csv", "invoice,pence\nA1,950\nA2,1277149\nA3,n/a\n");
    const body = { amount_cents: "{{ item.pence }}", currency: "GBP", invoice_text: "{{ item.invoice }}" };
    const pay = {
      for_each: "steps.due.output.rows",
      on_failure: { then: "skip" },
      tool: "http.request",
      with: { connection: "bank", method: "POST", url: "/pay", body },
    };
    const due = { id: "due", tool: "table.read", with: { path: "due.csv", text_columns: ["pence"] } };
    await home.importPlan(
      planOf("Pay them", [
        // What is read after a command is not known in advance, which is what limits are for.
        ["Fetch the list", { tool: "shell.run", with: { argv: ["true"] } }],
        ["Read", due],
        ["Pay", pay],
      ]),
    );
    const app = await open();
    await openApproval(app, "Pay them");
    await changeTerms(app, async () => {
      await app.click("button", "Set limits");
      await app.fill("Largest total amount", "10");
      await app.click("checkbox", "Allow any value for “Invoice text”");
      await app.checkScreen("approval-fields");
      await app.click("button", "Use these limits");
    });
    await app.see("any value for Invoice text");
    await app.click("button", "Approve and run");
    await app.unlock();

    await app.click("button", "Review and sign");
    await app.see("Pays 12,771.49 GBP", await outcomeOf(app));
    await app.find("row", /A2 .* 12,771\.49 GBP$/);
    await app.checkScreen("batch-whole-units");
    assert.equal(paid.filter((path) => path === "/pay").length, 1);
    await app.click("button", "Approve and go on");
    await app.see("1 of 3 items failed.");
    await app.click("tab", "Report");
    await app.see("The amount “n/a” in “amount_cents” cannot be read.");
    assert.equal(paid.filter((path) => path === "/pay").length, 2);
  },
);
