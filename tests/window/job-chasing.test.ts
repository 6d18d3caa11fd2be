import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Forms, saveVersion } from "./editor-support.ts";
import { REPOSITORY, windowTest } from "./support/index.ts";
import { withMail } from "./support/mail.ts";
import { sheetsOf } from "./support/plans.ts";

const SAMPLE = join(REPOSITORY, "examples/chase-overdue-invoices/files/reminders/invoices.xlsx");

windowTest(
  "overdue invoices are chased by a plan that is built with no template typed",
  async ({ home, open }) => {
    await home.init();
    home.write("invoices.xlsx", readFileSync(SAMPLE));
    const today = new Date().toLocaleDateString("sv");
    await withMail(home, async (arrived) => {
      const app = await open();
      const forms = await Forms.onBlankPlan(app, home, "Chase overdue invoices");
      await forms.addStep("Read the invoices", "Read a table");
      await forms.file("invoices.xlsx");
      await forms.choose("Sheet", "Invoices");

      await forms.addStep("Keep the overdue ones", "Filter rows");
      await app.find("button", "Rows: Rows from step 1");
      await forms.keepRows(
        "all",
        ["Owed", "is more than", "0"],
        ["Due date", "is more than … days ago", "14"],
      );
      await app.checkScreen("chase-filter");

      await forms.addStep("Count the days", "Work out columns");
      await forms.entry("New columns", "Days late");
      await forms.formula("Days late", "Due date", ["days from then until …"]);
      await app.checkScreen("chase-formula");

      await forms.addStep("Gather them by customer", "Group and total rows");
      await forms.columns("Group by", "Customer", "Email");
      await forms.columns("Add up", "Owed");
      await forms.more("Highest of");
      await forms.columns("Highest of", "Reminded");
      await app.click("switch", "Keep each group's rows");

      await forms.addStep("Leave out those who were reminded lately", "Filter rows");
      await forms.keepRows("all", ["max_Reminded", "is not in the last … days", "6"]);

      await forms.addStep("Send the reminder", "Send an email");
      await forms.groupIntoPhase("Remind each customer");
      await forms.repeatFor("Rows from step 5");
      await forms.select("6.1");
      await app.choose("Connection", "mail");
      await forms.write("To", { chip: "Email" });
      await forms.write("Subject", "Overdue on ", {
        chip: "Today",
        lines: [["as a date written like …", { pick: "2026-12-31" }]],
      });
      await forms.write(
        "Message",
        "Dear ",
        { chip: "Customer" },
        ",\n\nYou owe us ",
        {
          chip: "sum_Owed",
          lines: [["as money in … written like …", { pick: "GBP" }]],
        },
        ".",
      );
      await forms.choose("Table", "Rows of the item");
      await forms.columns("Columns to show", "Invoice", "Due date", "Days late", "Owed");
      await forms.columns("Columns of money", "Owed");
      await forms.choose("Currency", "GBP");
      await forms.columns("Columns to add up", "Owed");
      await app.checkScreen("chase-email");

      await forms.addStep("Note the day", "Change rows in a table");
      await forms.file("invoices.xlsx");
      await app.find("button", "Rows: Rows of the item");
      await forms.columns("Find each row by", "Invoice");
      await forms.entry("Write into every row", "Reminded");
      await forms.write("Reminded", { chip: "Today" });
      await app.see("No problems", await app.find("region", "State of the draft"));
      await app.checkScreen("chase-update");

      await saveVersion(app);
      await app.click("button", "Review and approve");
      await app.see("Sends 3 emails and writes 1 file.");
      await app.click("button", "Approve and run");
      await app.unlock();
      await app.see("The run is complete.");

      const letters = (await arrived()).map(({ To, Subject, Text }) => {
        assert.equal(Subject, `Overdue on ${today}`);
        const [, owed, total] =
          /^Dear \w[^]*You owe us (£[\d,]+\.\d\d)\.[^]*Total[^£]*(\S+)/.exec(Text) ?? [];
        assert.equal(total, owed, Text);
        for (const [, due = "", late] of Text.matchAll(/INV-\d+\W+(\d+ \w+ \d{4})\W+([\d,]+)/g))
          assert.equal(
            Number(late?.replace(",", "")),
            (Date.parse(today) - Date.parse(`${due} UTC`)) / 86_400_000,
          );
        return `${To[0]?.Address.split("@")[1]} ${owed} ${Text.match(/INV-\d+(?=\W+\d+ \w+ \d{4}\W+\d)/g)?.join(" ")}`;
      });
      assert.deepEqual(letters.sort(), [
        "alder.example.com £1,638.09 INV-2041 INV-2045 INV-2048",
        "brightwell.example.com £762.00 INV-2046",
        "copperfield.example.com £515.20 INV-2043",
      ]);

      await app.openPlan("Chase overdue invoices");
      await app.click("button", "More about this plan");
      await app.click("menuitem", "Schedule it…");
      await app.choose("Repeat", "Every week");
      await app.see("Every Monday at 09:00");
      await app.click("button", "Review and sign");
      await app.find("button", "Sign the schedule");
      await app.checkScreen("chase-schedule");
      await app.click("button", "Sign the schedule");
      await app.see(/Left \d+ runs/);
      await app.find("heading", "Every Monday at 09:00");

      // All three have been reminded now, so nobody is left.
      await app.openPlan("Chase overdue invoices");
      await app.click("button", "Edit");
      await forms.select("6");
      await app.see("Leave out those who were reminded lately · 0 rows");
    });

    const [lines] = await sheetsOf(home, "invoices.xlsx", {
      sheet: "Invoices",
      columns: ["Invoice", "Reminded"],
    });
    assert.deepEqual(
      lines?.slice(1),
      [today, "", today, "2025-04-21", today, today, "", today].map((day, at) => `INV-${2041 + at},${day}`),
    );
  },
);
