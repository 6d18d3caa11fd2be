import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Key, NAME, until, windowTest } from "./support/index.ts";
import { planOf, writes } from "./support/plans.ts";

const DUE = `invoice,supplier,payee,amount
NW-77,Northwind,billing@northwind.example,84.20
NW-78,Northwind,billing@northwind.example,12400.50
NW-79,Northwind,billing@northwind.example,310.00
QG-1,Quagga Ltd,accounts@quagga.example,9.99
`;

windowTest(
  "an analyst finds what a supplier was paid, who approved it and what they saw",
  async ({ home, open }) => {
    const bank = createServer((request, response) => {
      response.statusCode = request.url === "/pay/NW-79" ? 402 : 200;
      response.end("{}");
    });
    await once(bank.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(bank.address() as AddressInfo).port}`;
    await home.init();
    await home.addBank(url);
    home.write("due.csv", DUE);
    const body = { payee: "{{ item.payee }}", amount: "{{ item.amount }}", currency: "EUR" };
    const pay = {
      for_each: "steps.due.output.rows",
      item_key: "item.invoice",
      on_failure: { then: "skip" },
      tool: "http.request",
      with: { connection: "bank", method: "POST", url: "/pay/{{ item.invoice }}", body },
    };
    const due = { id: "due", tool: "table.read", with: { path: "due.csv" } };
    const { plan } = await home.importPlan(
      planOf("Pay the suppliers", [
        ["Read", due],
        ["Pay", pay],
      ]),
    );
    await home.cli(["approve", plan, "--version", "1", "--bind-rehearsal", "--accept-concerns"]);
    await home.cli(["run", plan], 1);
    const notes = await home.importPlan(planOf("Keep notes", [writes("notes.txt", "Paid")]));
    await home.cli(["approve", notes.plan, "--version", "1"]);
    await home.cli(["run", notes.plan]);

    const app = await open();
    await app.goTo("Runs");
    await app.click("radio", "Register");
    await app.see("5 rows. Paid: 12,494.69 EUR.");
    await app.checkScreen("register");
    await app.click("button", "File written: notes.txt");
    await app.see("no outcome that it could be compared with");

    await app.goTo("Runs");
    await app.fill("Search the register", "northwind");
    await app.click("button", "Filter");
    await app.choose("Date", "This month");
    await app.click("checkbox", "Done");
    await app.see("2 rows. Paid: 12,484.70 EUR.");
    await app.checkScreen("register-filters");
    await app.press(Key.ESCAPE);
    await app.click("button", "Export");
    await app.click("menuitem", "CSV file");
    const file = join(home.root, "northwind.csv");
    await app.chooseFile("Export the register", file);
    const lines = () => readFileSync(file, "utf8").trim().split("\n");
    await until("the export", () => existsSync(file) && lines().length === 3);
    assert.match(lines()[1] ?? "", new RegExp(`NW-78,12400.50,EUR,done,${NAME},.*Pays 12,804.69 EUR`));

    await app.click("button", "Tick all");
    await app.click("button", "Evidence for 2 rows");
    await app.fill("Put it in", home.root);
    await app.checkScreen("register-evidence");
    await app.click("button", "Make the pack");
    await app.unlock();
    await app.see("It holds 2 rows.");
    const pack = readdirSync(home.root).find((name) => name.startsWith("evidence-")) ?? "";
    const report = readFileSync(join(home.root, pack, "report.html"), "utf8");
    assert.ok(report.includes("NW-77") && !report.includes("quagga"));
    await app.click("button", "Done");

    await app.click("button", "Payment to billing@northwind.example");
    await app.see(`What ${NAME} saw and signed`);
    await app.see("Pays 12,804.69 EUR in 4 payments");
    await app.checkScreen("register-outcome");
    await app.click("button", "Open the run");
    await app.see("What happened differs from what was signed.");
    await app.see("1 payment failed: NW-79");
    await app.checkScreen("run-as-signed");
  },
);
