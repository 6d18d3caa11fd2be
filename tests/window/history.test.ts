import assert from "node:assert/strict";

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { type App, type Home, Key, NAME, PASSPHRASE, until, windowTest } from "./support/index.ts";

const REFUND = `# Plan: Refund an order

## Steps
1. Read the order
   \`\`\`yaml step
   id: order
   tool: file.read
   with: { path: order.txt }
   on_failure: { retries: 1, backoff: 50ms }
   \`\`\`
2. Note the refund
   \`\`\`yaml step
   id: note
   tool: file.append
   with: { path: refunds.txt, content: "{{ steps.order.output.text }}" }
   \`\`\`
3. Write the receipt
   \`\`\`yaml step
   id: receipt
   tool: file.write
   with: { path: receipt.txt, content: Refunded }
   \`\`\`
`;

const COUNT =
  "# Plan: Count the stock\n\n## Steps\n1. Count\n   ```yaml step\n   tool: data.value\n   with: { value: 7 }\n   ```\n";

/** A refusal, a failed run, and two that completed for different customers. */
async function refunds(home: Home) {
  const { plan } = await home.importPlan(REFUND);
  await home.cli(["run", plan], 3);
  await home.cli(["approve", plan, "--version", "1", "--runs", "4"]);
  await home.cli(["run", plan], 1);
  for (const customer of ["Quagga Ltd", "Okapi Inc"]) {
    home.write("order.txt", `Order of ${customer}`);
    await home.cli(["run", plan]);
  }
  return plan;
}

async function rows(app: App, list: string, expected: number) {
  const shown = async () => app.all("listitem", undefined, await app.find("list", list));
  await until(`${expected} rows in ${list}`, async () => (await shown()).length === expected);
}

windowTest(
  "an analyst finds a run, explains it, compares it and exports the list",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(COUNT);
    for (let batch = 0; batch < 26; batch++)
      await Promise.all([1, 2, 3, 4].map(() => home.cli(["run", plan])));
    await refunds(home);
    const app = await open();
    await app.goTo("Runs");
    await app.find("heading", "107 runs");
    await app.checkScreen("history");

    // Only the rows in sight are drawn, and the second page comes by scrolling.
    const list = await app.find("list", "Runs");
    assert.ok((await app.all("listitem", undefined, list)).length < 40);
    const toTheEnd = "arguments[0].parentNode.scrollTop = 1e6; return arguments[0].lastChild.ariaPosInSet";
    await until("the last run", async () => (await app.driver.executeScript(toTheEnd, list)) === "107");

    await app.click("button", /^Read the order 1/);
    await rows(app, "Runs", 1);
    await app.click("button", "Remove the filter Failed at: Read the order");
    await app.click("button", "Filter");
    await app.choose("Approved by", NAME);
    await app.click("checkbox", "Completed");
    await rows(app, "Runs", 2);
    await app.checkScreen("history-filters");
    await app.press(Key.ESCAPE);
    await app.click("button", "Views");
    await app.click("menuitem", "Save this view…");
    await app.fill("Name", `Paid refunds${Key.ENTER}`);
    await app.find("button", "Paid refunds");
    assert.equal((await home.cli<unknown[]>(["runs", "--view", "Paid refunds"])).length, 2);

    await app.click("button", "Export");
    await app.click("menuitem", "CSV file");
    const file = join(home.root, "paid.csv");
    await app.chooseFile("Export the runs", file);
    await until(
      "the export",
      () => existsSync(file) && readFileSync(file, "utf8").trim().split("\n").length === 3,
    );

    for (const box of await app.all("checkbox", /^Compare the run/)) await box.click();
    await app.click("button", "Compare");
    await app.see("2 of 3 steps went differently");
    await app.checkScreen("history-compare");
    await app.press(Key.ESCAPE);
    await app.click("button", "Untick");

    await app.click("button", "Clear all");
    await app.click("radio", "Exceptions");
    await app.find("listitem", /has not been approved.* Refused$/);
    await app.checkScreen("history-exceptions");
    await app.click("radio", "All runs");
    await app.fill("Search runs", "quagg");
    await app.see("1. Read the order: Order of Quagga Ltd");
    await rows(app, "Runs", 1);
    await app.click("button", "Refund an order");

    await app.click("tab", "Timeline");
    await app.click("button", "Input and output of 1. Read the order");
    await app.see("Order of Quagga Ltd");
    await app.checkScreen("history-timeline");
    await app.click("tab", "Approved and executed");
    await app.see(/As approved.*Filled in at run time.*As approved/);
    await app.checkScreen("history-ledger");
    await app.click("tab", "Compare");
    await app.see(/Failed.*Completed.*3 of 3 steps went differently/);
  },
);

windowTest("contents are erased, a backup is restored, and damaged data is kept", async ({ home, open }) => {
  await home.init();
  const plan = await refunds(home);
  let app = await open();
  await app.goTo("Settings");
  await app.click("tab", "Data");
  await app.click("button", "Back up now");
  await app.see("Made by hand · 3 runs");
  await app.click("button", "Change how long contents are kept");
  await app.choose("Keep a run's contents", "1 year");
  await app.click("button", "Sign and save");
  await app.unlock();
  await app.see("They are erased 1 year after the run ended.");
  await app.checkScreen("data");

  await app.goTo("Runs");
  await app.click("button", "Refund an order");
  await app.click("button", "Erase the contents…");
  await app.fill("Reason", "The customer asked");
  await app.checkScreen("data-erase");
  await app.click("button", "Sign and erase");
  await app.see("1 backup may still hold them.");
  await app.checkScreen("data-unreached");
  await app.click("button", "Done");
  await app.see(`Its contents were erased by ${NAME}`);
  await app.checkScreen("data-erased");
  assert.deepEqual(await home.cli(["runs", "--search", "okapi"]), []);

  await app.goTo("Settings");
  await app.click("tab", "Data");
  await app.click("button", "Restore…");
  await app.checkScreen("data-restore");
  await app.fill("Passphrase", PASSPHRASE + Key.ENTER);
  await app.see("Withdrawn: 1 approval.");
  await app.click("button", "Go to the inbox");
  await app.find("heading", "Inbox");
  await home.cli(["run", plan], 3);

  await app.kill();
  for (const ending of ["-wal", "-shm"]) rmSync(join(home.data, `countersign.db${ending}`), { force: true });
  writeFileSync(join(home.data, "countersign.db"), "not a database".repeat(1000));
  app = await open();
  await app.see("The database is damaged.");
  await app.find("list", "Backups");
  await app.checkScreen("data-damaged");
  await app.click("button", "Restore…");
  await app.fill("Passphrase", PASSPHRASE + Key.ENTER);
  await app.find("button", "Restart Countersign");
  assert.equal(readdirSync(home.data).filter((name) => name.startsWith("damaged-")).length, 1);
  assert.equal((await home.cli<unknown[]>(["runs"])).length, 3);
});
