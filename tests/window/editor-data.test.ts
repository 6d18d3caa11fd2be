import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { exported, openEditor, saveVersion } from "./editor-support.ts";
import { binary, type Home, Key, windowTest } from "./support/index.ts";
import { planOf } from "./support/plans.ts";

const TITLE = "Chase invoices";
const CUSTOMERS = ["Acme Ltd", "Birch & Sons", "Cobalt GmbH", "Delta Foods"];

function invoices(email: string) {
  const row = (_: unknown, at: number) =>
    `INV-${1001 + at},${CUSTOMERS[at % 4]},pay${at % 4}@example.com,2026-11-${10 + (at % 20)},${120 + at * 7}.50,${at % 3 ? "paid" : "open"}`;
  return [`Invoice,Customer,${email},Due date,Amount,Status`, ...Array.from({ length: 450 }, row)].join("\n");
}

/** The window takes a file that is opened with it just as it takes one that is dropped on it. */
function give(home: Home, path: string, content: string) {
  return promisify(execFile)(binary("countersign-desktop"), [home.write(path, content)], { env: home.env });
}

windowTest(
  "the editor shows a person's own rows, and marks a column that has gone",
  async ({ home, open }) => {
    await home.init();
    const app = await open();
    await give(home, "../Downloads/invoices.csv", invoices("Email"));
    await app.find("dialog", "invoices.csv is outside the working folder");
    await app.checkScreen("data-outside");
    await app.click("button", "Continue");
    await app.see("INV-1001 Acme Ltd", await app.find("grid", "Out: 450 rows"));
    await app.checkScreen("data-dropped");
    await (await app.find("grid")).sendKeys(Key.END);
    await app.see("INV-1450");

    await give(home, "jobs.csv", "Title,Owner\nExport the ledger,Ana\n");
    await app.click("radio", /^The steps of a plan/);
    await app.click("button", "Continue");
    await app.see("Export the ledger", await app.find("dialog"));
    await app.press(Key.ESCAPE);

    await app.goTo("Plans");
    await app.click("button", "New plan");
    await app.click("menuitem", "From a spreadsheet");
    await app.chooseFile("Start from a spreadsheet", home.write("../Bank/may.csv", "Ref,Paid\nR-7,12.50\n"));
    await app.click("radio", /^Work in the file’s folder/);
    await app.click("button", "Continue");
    await app.unlock();
    await app.see("R-7 12.50", await app.find("grid", "Out: 1 row"));

    const rows = (id: string) => `{{ steps.${id}.output.rows }}`;
    const letter = {
      path: "{{ item.Invoice }}.txt",
      content: "To {{ item.Email }}: please pay {{ item.Amount }}.",
    };
    const { plan } = await home.importPlan(
      planOf(TITLE, [
        ["Read the invoices", { id: "read", tool: "table.read", with: { path: "invoices.csv" } }],
        [
          "Keep the open ones",
          { id: "open", tool: "table.filter", with: { rows: rows("read"), column: "Status", value: "open" } },
        ],
        [
          "Total them",
          { tool: "table.group", with: { rows: rows("open"), by: ["Custmer"], sum: ["Amount"] } },
        ],
        ["Write a reminder", { for_each: "steps.open.output.rows", tool: "file.write", with: letter }],
      ]),
    );
    await openEditor(app, TITLE);
    await app.click("button", "Step 2");
    await app.find("grid", "Out: 150 rows");
    await app.click("radio", "In: 450 rows");
    await app.see("INV-1002", await app.find("grid"));
    await app.click("button", "Step 3");
    await app.see("There is no column called “Custmer”.", await app.find("region", "Step settings"));
    await app.checkScreen("data-missing");
    await app.click("button", "Use “Customer”", await app.find("region", "Step settings"));
    await app.see("Customer count sum_Amount", await app.find("grid", "Out: 4 rows"));
    await app.click("button", "Step 4");
    await app.see(/For item 1 Invoice INV-1001.*To pay0@example.com: please pay 120.50\./);
    await app.see("No problems");
    await app.checkScreen("data-effect");
    await saveVersion(app);
    await app.see("Saved as version 2");
    assert.throws(() => home.read("INV-1001.txt"));

    home.write("invoices.csv", invoices("E-mail"));
    await app.leaveAndComeBack();
    await app.see(/The data does not fit this plan.*“Email”\. The nearest is “E-mail”/);
    await app.checkScreen("data-changed");
    await app.click("button", "Mend it in the editor");
    await app.click("button", "Use “E-mail”");
    await app.see("To pay0@example.com");
    await saveVersion(app);
    await app.see("Saved as version 3");
    assert.match(await exported(home, plan), /item\[\\?"E-mail\\?"\]/);
  },
);
