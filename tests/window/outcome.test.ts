import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type App, type Home, Key, until, windowTest } from "./support/index.ts";
import { acceptConcern, openApproval, openSteps, outcomeOf, planOf } from "./support/plans.ts";

const REFUNDS = "Refund duplicate charges";

async function wordsBeforeTheTable(app: App) {
  const [all, table] = [await app.text(await app.find("dialog")), await app.text(await app.find("grid"))];
  return all.slice(0, all.indexOf(table.trim().slice(0, 40))).match(/\S*[\p{L}\d]\S*/gu) ?? [];
}

/** Whether all of it is on the screen, with nothing over it. */
async function isInSight(app: App, ...wanted: Parameters<App["find"]>) {
  const look = `
    const { left, top, right, bottom } = arguments[0].getBoundingClientRect();
    return right <= innerWidth && [[left + 3, top + 3], [(left + right) / 2, bottom - 3]].every((at) => arguments[0].contains(document.elementFromPoint(...at)));`;
  return app.driver.executeScript<boolean>(look, await app.find(...wanted));
}

const canSign = async (app: App) => (await app.find("button", "Approve and run")).isEnabled();

windowTest(
  "one signature runs the refund example, without the customers that were unticked",
  async ({ home, open }) => {
    await home.init();
    const app = await open();
    await app.click("button", REFUNDS);
    await app.see("This plan runs against a practice shop.");
    await app.checkScreen("workflow-plan");
    await app.click("button", "Open the practice shop");
    await app.unlock();
    await app.gone("button", "Open the practice shop");
    await app.resize(1024, 700);
    await openApproval(app, REFUNDS);
    await app.see("Pays 3,479.06 EUR in 40 refunds, sends 40 emails and writes 1 file.");
    await app.see("Critical risk Refunds and emails cannot be undone; files can.");
    await app.find("row", /ch-5021/);
    const words = await wordsBeforeTheTable(app);
    assert.ok(words.length > 30 && words.length <= 80, `${words.length} words: ${words.join(" ")}`);
    assert.ok(await isInSight(app, "button", "To be sent Amount"));
    assert.ok(await isInSight(app, "region", "Terms"));
    assert.ok(await isInSight(app, "button", "Approve and run"));
    assert.deepEqual(await app.all("list", "Concerns"), []);
    await app.see(/Amount is copied from amount/, await app.find("list", "Where the values come from"));
    await app.checkScreen("outcome-refunds");

    await app.click("button", /^41 /, await app.find("list", "How the list came to be"));
    await app.find("row", /ch-/, await app.find("dialog", /^2 rows dropped/));
    await app.checkScreen("outcome-dropped");
    await app.press(Key.ESCAPE);

    await app.fill("Search", "ch-5021");
    await app.press(Key.ENTER);
    await until("the search", async () => (await app.all("row")).length === 2);
    await app.click("checkbox", "Include all that are shown");
    await app.see("in 39 refunds, sends 39 emails");
    await app.fill("Search", "");
    await until("every row", async () => (await app.all("row")).length > 5);
    await (await app.find("grid")).sendKeys(Key.DOWN, Key.DOWN, Key.DOWN, Key.SPACE);
    await app.see("in 38 refunds, sends 38 emails");
    const headline = await app.text(await outcomeOf(app));
    assert.doesNotMatch(headline, /3,479\.06/);

    await app.click("button", "Export the table");
    await app.chooseFile("Export the table", join(home.workspace, "to-refund.csv"));
    await app.see("The table is exported.");
    assert.equal(home.read("to-refund.csv").match(/No: unticked/g)?.length, 2);

    await app.click("button", "Close");
    await app.click("button", "Review and approve");
    assert.equal(await app.text(await outcomeOf(app)), headline);
    await app.click("tab", "Emails 38 of 40");
    await app.see(/To customer\d+@example\.com Dear /, await app.find("group", "The chosen row"));
    await app.checkScreen("outcome-emails");
    await openSteps(app);
    await app.see(
      /Sources\. 5 reads worked, and 3 connections answered/,
      await app.find("region", "Checked just now"),
    );
    await app.click("button", "Approve and run");

    await app.see("The run is complete.");
    assert.match(home.read("refunds/summary.txt"), /Refunded and told now: 38\nLeft out: 2/);
    assert.ok(
      headline.replace(",", "").includes(/Total: (.*)/.exec(home.read("refunds/summary.txt"))?.[1] ?? "none"),
    );
    assert.equal(readdirSync(join(home.workspace, "refunds/sent")).length, 38);

    await app.click("button", "Details of step 6");
    await app.click("button", "Details of item 1");
    await app.see("Verified", await app.find("list", "Steps of item 1"));
    await app.checkScreen("workflow-run");
    await app.click("tab", "Report");
    await app.see("Left out by the approver: 2 items. (Items 2 and 4)");
    await app.checkScreen("workflow-report");

    await app.click("button", "Replay");
    await app.see("started version 1");
    await app.press(Key.ARROW_RIGHT);
    await app.see("Step 1 (Read the reported duplicates): done.");
    await app.checkScreen("workflow-replay");

    await app.press(Key.ESCAPE);
    await app.gone("dialog");

    // The two who were left out are still on the list, which comes from a database.
    const sent = () =>
      readdirSync(join(home.workspace, "refunds/sent")).map((name) => home.read(`refunds/sent/${name}`));
    const register = await home.cli(["register"]);
    await app.openPlan(REFUNDS);
    await app.click("button", "Edit");
    await app.click("button", "Step 6.2");
    await app.click("button", "Send me a sample…");
    await app.fill("Your email address", "me@example.com, boss@example.com");
    await app.click("button", "Send the sample");
    await app.see("A sample is one email to one address.");
    await app.fill("Your email address", "me@example.com");
    await app.checkScreen("editor-sample");
    await app.click("button", "Send the sample");
    await app.see("The sample was sent.");
    const [sample = "", ...others] = sent().filter((message) => message.includes("[Sample]"));
    assert.match(sample, /^To: me@example\.com\r$[^]*The real email goes to/m);
    assert.deepEqual([others, await home.cli(["register"])], [[], register]);

    await home.cli(["policy", "add", "Never send"]);
    await app.click("button", "Send me a sample…");
    await app.click("button", "Send the sample");
    await app.see("The policy says: “Never send”.");
    assert.equal(sent().length, 39);
    const recorded = JSON.stringify(await home.cli(["history", "exceptions", "--kind", "sample"]));
    assert.equal(recorded.match(/Send 1 email to me@example\.com/g)?.length, 1);
    await home.cli(["verify"]);
  },
);

/** A bank that notes what it is paid. While `holds`, it does not answer a read. */
async function openBank(home: Home) {
  const bank = { paid: 0, holds: false };
  const server = createServer(({ method }, reply) => {
    if (method === "POST") bank.paid++;
    if (method === "POST" || !bank.holds) reply.setHeader("content-type", "application/json").end("{}");
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await home.init();
  await home.addBank(url, "--get-is-read");
  return bank;
}

function paying(amount: string) {
  const body = { invoice: "{{ item.invoice }}", amount, currency: "EUR" };
  const pay = { connection: "bank", method: "POST", url: "/pay", body };
  return planOf("Pay the invoices", [
    [
      "See that the bank is open",
      { tool: "http.request", with: { connection: "bank", url: "/status" }, check: "output.status == 200" },
    ],
    ["Read the invoices", { id: "due", tool: "table.read", with: { path: "due.csv" } }],
    [
      "Pay each",
      { for_each: "steps.due.output.rows", item_key: "item.invoice", tool: "http.request", with: pay },
    ],
  ]);
}

const invoices = (count: number) =>
  `invoice,amount\n${Array.from({ length: count }, (_, at) => `NW-${at + 1},${20 + (at % 7)}.50\n`).join("")}`;

const OPEN_INVOICES = `Invoice,Customer,Email,Due,Amount
A-1,Alder **Ltd**,ana@example.com,2026-11-03,1200.50
A-2,Birch,bo@example.com,2026-11-04,61.00
<b>A-3</b>,Alder **Ltd**,ana@example.com,2026-11-30,99.50
`;

const CHASING = planOf("Chase the invoices", [
  ["Read the invoices", { id: "open", tool: "table.read", with: { path: "open.csv" } }],
  [
    "Group them",
    {
      id: "groups",
      tool: "table.group",
      with: { rows: "{{ steps.open.output.rows }}", by: ["Customer", "Email"], keep_rows: true },
    },
  ],
  [
    "Write to each customer",
    {
      for_each: "steps.groups.output.rows",
      tool: "email.send",
      with: {
        ...{ connection: "mail", to: "{{ item.Email }}", subject: "Overdue invoices" },
        body: "Dear {{ item.Customer }},\n\nThese invoices are **overdue**:\n[table]\n## How to pay\n- By transfer\n- By card",
        ...{ table: "{{ item.rows }}", columns: ["Invoice", "Due", "Amount"] },
        ...{ money: ["Amount"], total: ["Amount"], currency: "GBP" },
      },
    },
  ],
]);

windowTest(
  "nothing is signed before the outcome is known and its concerns are accepted",
  async ({ home, open }) => {
    const bank = await openBank(home);
    home.write("due.csv", invoices(3));
    const { plan } = await home.importPlan(paying("{{ item.amount }}"));
    bank.holds = true;
    const app = await open();
    await app.click("button", "Review");
    await app.see("Working out what will happen… Cancel See that the bank is open");
    await app.checkScreen("outcome-working");
    assert.equal(await canSign(app), false);
    await app.click("button", "Cancel");
    await app.see("Nothing can be signed until it is.");
    await app.find("list", "Exact actions");
    assert.equal(await canSign(app), false);
    bank.holds = false;
    await app.click("button", "Work it out");
    await app.see("Pays 64.50 EUR in 3 payments.");

    await home.importPlan(paying("{{ item.amount * 10 }}"), plan);
    await app.click("button", "Review version 2");
    await app.see(
      "Total rises from 64.50 to 645.00 EUR.",
      await app.find("region", "How the outcome differs"),
    );
    await app.see("amount × 10", await app.find("list", "Where the values come from"));
    await app.see("Accept 1 concern to sign");
    assert.equal(await canSign(app), false);
    await app.click("button", "Show 3 rows");
    await app.find("row", /Concern NW-1 .*205/);
    await app.checkScreen("outcome-concern");
    await acceptConcern(app, /amount/);
    assert.equal(bank.paid, 0);
    await app.click("button", "Approve and run");
    await app.unlock();
    await app.see("The run is complete.");
    assert.equal(bank.paid, 3);

    home.write("due.csv", `${invoices(1000)}NW-late,\n`);
    await home.importPlan(paying("{{ item.amount }}"), plan);
    await openApproval(app, "Pay the invoices");
    await app.see("1 item will fail", await outcomeOf(app));
    await app.find("row", /^Will fail NW-late /);
    await app.checkScreen("outcome-failing");
    await (await app.find("grid")).sendKeys(Key.END);
    await app.find("row", /NW-1000 /);
    assert.ok((await app.all("row")).length < 50);

    await app.click("button", "Close");
    await home.cli([
      "connection",
      "add",
      "mail",
      "email",
      "--host",
      "127.0.0.1",
      "--from",
      "bills@example.com",
    ]);
    home.write("open.csv", OPEN_INVOICES);
    await home.importPlan(CHASING);
    await openApproval(app, "Chase the invoices");
    const email = await app.find("group", "The chosen row");
    await app.see("Dear Alder **Ltd**, These invoices are overdue:", email);
    await app.see("<b>A-3</b> 30 November 2026 £99.50", email);
    await app.see("Total £1,300.00", email);
    await app.see("rows 2 rows", email);
    assert.deepEqual(await app.all("list", "Concerns"), []);
    await app.checkScreen("outcome-email-table");
  },
);

windowTest("a run whose connection was removed no longer asks for a signature", async ({ home, open }) => {
  const bank = await openBank(home);
  home.write("due.csv", invoices(2));
  const { plan } = await home.importPlan(paying("{{ item.amount }}"));
  await home.cli(["approve", plan, "--version", "1"]);
  await home.cli(["run", plan], 4);
  const app = await open();
  await app.goTo("Runs");
  await app.click("button", "Pay the invoices", await app.find("list", "Runs"));
  await app.find("group", "The run needs your signature to go on");

  await home.cli(["connection", "remove", "bank"]);
  await app.find("button", "Resume");
  assert.deepEqual(await app.all("button", "Review and sign"), []);
  await app.click("button", "Resume");
  await app.see(/no connection.*bank/i);
  assert.equal(bank.paid, 0);
});

windowTest(
  "a model is paid only after a click, and its answer is the one that is written",
  async ({ home, open }) => {
    let asked = 0;
    const server = createServer((_, reply) => {
      const message = { content: `Answer ${++asked}` };
      reply.end(
        JSON.stringify({ choices: [{ message }], usage: { prompt_tokens: 9, completion_tokens: 2 } }),
      );
    });
    server.on("connection", (socket) => socket.unref());
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    await home.init();
    await home.cli([
      "connection",
      "add",
      "writer",
      "model",
      "--url",
      url,
      "--model",
      "tiny",
      "--output-price",
      "1000",
      "--is-read",
    ]);
    home.write("notes.csv", "id,note\nA1,Old\nA2,Kept\n");
    const rows = [
      { id: "A1", note: "{{ steps.ask.output.text }}" },
      { id: "A2", note: "Kept" },
    ];
    await home.importPlan(
      planOf("Word the note", [
        [
          "Ask",
          {
            id: "ask",
            tool: "llm.generate",
            with: { connection: "writer", prompt: "A note", max_tokens: 100 },
          },
        ],
        ["Save", { tool: "table.write", with: { path: "notes.csv", rows, overwrite: true } }],
      ]),
    );
    const app = await open();
    await openApproval(app, "Word the note");
    await app.checkScreen("outcome-model");
    assert.equal(asked, 0);
    await app.click("button", /^Ask the model, for at most 0\.1/);
    await app.see("Changed A1 Old → Answer 1", await app.find("list", "What it does"));
    await app.checkScreen("outcome-cells");
    await app.click("button", "Approve and run");
    await app.unlock();
    await app.see("The run is complete.");
    assert.match(home.read("notes.csv"), /A1,Answer 1/);
    assert.equal(asked, 1);
  },
);

windowTest(
  "what another run paid after the signature stops the run, and starts unticked",
  async ({ home, open }) => {
    const bank = await openBank(home);
    home.write("due.csv", invoices(3));
    home.write("urgent.csv", invoices(1));
    const weekly = await home.importPlan(paying("{{ item.amount }}"));
    const urgent = await home.importPlan(paying("{{ item.amount }}").replace("due.csv", "urgent.csv"));
    for (const { plan } of [weekly, urgent])
      await home.cli(["approve", plan, "--version", "1", "--bind-rehearsal"]);
    await home.cli(["run", urgent.plan]);
    await home.cli(["run", weekly.plan], 4);
    const app = await open();
    await app.see(/Another run has done some of this since it was signed\. NW-1 was paid on/);
    await app.click("button", "Sign");
    await app.click("button", "Review and sign");
    await app.see("in 2 payments", await outcomeOf(app));
    assert.deepEqual(await app.all("region", "How the outcome differs"), []);
    await app.checkScreen("run-paid-meanwhile");
    await acceptConcern(app, /NW-1 was paid/);
    await app.click("button", "Approve and go on");
    await app.unlock();
    await app.see("The run is complete.");
    assert.equal(bank.paid, 3);
  },
);
