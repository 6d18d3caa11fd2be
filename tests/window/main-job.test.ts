import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { tabTo } from "./editor-support.ts";
import { type App, Key, NAME, ownWebViewTest, PASSPHRASE, until, windowTest } from "./support/index.ts";
import { approveAndRun, openSteps, outcomeOf, planOf, writes } from "./support/plans.ts";

async function findInHistory(app: App, title: string, status: string) {
  await app.goTo("Runs");
  await app.find("listitem", new RegExp(`^${title} .* ${status}$`), await app.find("list", "Runs"));
}

windowTest(
  "a newcomer opens an example, reads it, signs it, and finds the file changed",
  async ({ home, open }) => {
    const app = await open();
    await app.find("button", "Publish the price list");
    await app.checkScreen("welcome");
    await app.click("button", "Publish the price list");
    await app.see("Keep a copy of the old list");
    await app.click("tab", "Graph");
    await app.find("group", /^Step 4: Replace the published list/);

    await app.click("button", "Review and approve");
    await app.see("You choose it when you set up");
    await app.checkScreen("approval-newcomer");
    await app.click("button", "Set up and see it");
    await app.fill("Your name", NAME);
    await app.fill("Passphrase", PASSPHRASE);
    await app.fill("Passphrase again", "a slip");
    await app.fill("Working folder", home.workspace + Key.ENTER);
    await app.see("The two passphrases differ.");
    await app.checkScreen("set-up");
    await app.fill("Passphrase again", PASSPHRASE + Key.ENTER);
    await app.see("Writes 2 files. Medium risk All of it can be undone.", await outcomeOf(app));
    await app.checkScreen("approval-example");
    await app.click("button", "Approve and run");

    await app.see("The run is complete.");
    assert.equal(home.read("price-list/prices.csv"), home.read("price-list/draft-2026-11.csv"));
    assert.match(home.read("price-list/before-2026-11.csv"), /21\.50/);
    await app.see(`${NAME} approved version 1, for 1 run`, await app.find("region", "Audit summary"));
    await app.click("button", "Details of step 1");
    await app.see("L-500,Address labels");
    await app.checkScreen("run-completed");
    await findInHistory(app, "Publish the price list", "Completed");
    await app.checkScreen("runs");

    await app.goTo("Settings");
    await app.click("button", "Check the record");
    await app.see("The record is intact.");
    await app.checkScreen("settings");
  },
);

windowTest("the other two examples run on their sample data", async ({ home, open }) => {
  await home.init();
  const app = await open();
  await app.click("button", "Archive the paid invoices");
  await app.find("tab", "Graph");
  await approveAndRun(app, "Archive the paid invoices");
  await app.see("The run is complete.");
  assert.match(home.read("invoices/archive/INV-1043.txt"), /Sample Library/);
  assert.deepEqual(home.read("invoices/archive-index.csv").match(/INV-\d+/g), ["INV-1041", "INV-1043"]);
  assert.ok(!existsSync(join(home.workspace, "invoices/current/INV-1041.txt")));

  await app.goTo("Inbox");
  await app.click("button", "Check the expenses export");
  await app.click("button", "Review and approve");
  await app.fill("Limit", "500");
  await app.see("Claims above 500");
  await app.see(/more than .?500/, await openSteps(app));
  await app.click("button", "Approve and run");
  await app.find("group", /^Step 6: /);
  await app.fill("Note", "The stand has its receipt.");
  await app.checkScreen("run-manual-step");
  await app.click("button", "Mark as done");
  await app.see("The run is complete.");
  await app.see("The stand has its receipt.", await app.find("region", "Audit summary"));
  const report = home.read("expenses/report.txt");
  assert.match(report, /- Sales: 800\.65\n- Support: 92\.00\n- Finance: 328\.60\n/);
  assert.match(report, /Claims above 500\n- C-202, Trade fair stand: 640\.00\n\s*$/);
});

windowTest(
  "a plan file from the command line shows in the open window, and runs there",
  async ({ home, open }) => {
    await home.init();
    const app = await open();
    await app.see("Try an example");
    const { plan } = await home.importPlan(
      planOf("Post the notice", [writes("notice.txt", "Closed on Friday")]),
    );
    await app.see("Version 1 waits for approval.", await app.find("list", "Waiting for you"));
    await app.checkScreen("inbox");
    await app.click("button", "Post the notice");
    await app.click("tab", "Graph");
    await app.find("group", /^Step 1: Write notice\.txt/);

    await app.click("button", "Review and approve");
    await app.click("button", "Approve and run");
    await app.fill("Passphrase", `not it${Key.ENTER}`);
    await app.find("alert", /passphrase/i);
    await app.checkScreen("unlock");
    assert.deepEqual(await home.cli(["runs"]), []);
    await app.unlock();
    await app.see("The run is complete.");
    assert.equal(home.read("notice.txt"), "Closed on Friday");
    await findInHistory(app, "Post the notice", "Completed");

    await home.cli(["approve", plan, "--version", "1"]);
    await home.cli(["run", plan]);
    await app.see(/Completed.*Completed/, await app.find("list", "Runs"));
  },
);

windowTest("a plan is approved and run with the keyboard alone", async ({ home, open }) => {
  await home.init();
  await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Closed on Friday")]));
  const app = await open();
  for (const name of ["Post the notice", "Review and approve", "Approve and run"]) {
    await until(`“${name}” to be ready`, async () => (await app.find("button", name)).isEnabled());
    await tabTo(app, new RegExp(`^${name}$`));
    await app.press(Key.ENTER);
  }
  await app.find("textbox", "Passphrase");
  await app.press(PASSPHRASE, Key.ENTER);
  await app.see("The run is complete.");
  assert.equal(home.read("notice.txt"), "Closed on Friday");
});

windowTest("a data folder that cannot be used is explained, and left as it is", async ({ home, open }) => {
  const damaged = "This is no database. ".repeat(100);
  home.write("../data/countersign.db", damaged);
  const app = await open();
  await app.find("alert", /The database is damaged.*backup/);
  assert.equal(home.read("../data/countersign.db"), damaged);
});

windowTest("settings change the working folder, and the appearance lasts", async ({ home, open }) => {
  await home.init();
  const app = await open();
  await app.goTo("Settings");
  await app.click("button", "Change…");
  await app.fill("Working folder", join(home.root, "elsewhere") + Key.ENTER);
  await app.unlock();
  await app.gone("dialog");
  await app.see(join(home.root, "elsewhere"));

  await app.click("radio", "Dark");
  await app.driver.navigate().refresh();
  assert.equal(await (await app.find("radio", "Dark")).getAttribute("aria-checked"), "true");
  assert.equal(await app.driver.executeScript("return getComputedStyle(document.body).colorScheme"), "dark");
});

ownWebViewTest("at 200% in a small window, a plan is still read, signed and run", async ({ home, open }) => {
  await home.init();
  const title = "Post the notice about the new opening hours on every door of the building";
  await home.importPlan(planOf(title, [writes("notice.txt", "Closed on Friday")]));
  const app = await open();
  const widthBecomes = (width: number) =>
    until(`a width of ${width}`, () => app.driver.executeScript(`return innerWidth === ${width}`));
  // WebDriver aims its clicks as if there were no zoom.
  const press = async (name: string) => {
    const button = await app.find("button", name);
    const edges = "const { left, right } = arguments[0].getBoundingClientRect(); return [left, right]";
    const [left, right] = await app.driver.executeScript<[number, number]>(edges, button);
    assert.ok(left >= 0 && right <= 512, `“${name}” reaches from ${left} to ${right}`);
    await until(`“${name}” to be ready`, () => button.isEnabled());
    await button.sendKeys(Key.ENTER);
  };
  await app.resize(1024, 700);
  await app.goTo("Settings");
  await app.click("radio", "175%");
  await app.chord(Key.CONTROL, "=");
  await widthBecomes(512);
  await app.find("radio", "200%");

  await press("Plans");
  await press(title);
  await press("Review and approve");
  await outcomeOf(app);
  await press("Approve and run");
  await (await app.find("textbox", "Passphrase")).sendKeys(PASSPHRASE + Key.ENTER);
  await app.see("The run is complete.");
  assert.equal(home.read("notice.txt"), "Closed on Friday");
});

windowTest("plans are found by their words", async ({ home, open }) => {
  await home.init();
  await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Closed on Friday")]));
  await home.importPlan(planOf("Order the paper", [["Ring the supplier"]]));
  const app = await open();
  await app.goTo("Plans");
  await app.find("button", "Post the notice");
  await app.checkScreen("plans");
  await app.fill("Search plans", "SUPPLIER");
  await app.gone("button", "Post the notice");
  await app.find("button", "Order the paper");
  await app.click("radio", "Archived");
  await app.see("No plan has those words");
});

windowTest("HTML in a plan is text, and nothing remote is loaded", async ({ home, open }) => {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url ?? "");
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const remote = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const script = "<script>document.title = 'ran'</script>";
  const picture = `<img src="${remote}/html.png" onerror="document.title = 'ran'">`;
  const objective = `${script}\n\n${picture} ![A chart](${remote}/markdown.png) [Click](javascript:alert(1))`;
  const plan = planOf("Mind the <b>markup</b>", [writes("report\u202Etxt.exe", picture)]);
  await home.init();
  await home.importPlan(plan.replace("Show what a test needs.", objective));

  const app = await open();
  await app.openPlan("Mind the <b>markup</b>");
  await app.see(script);
  await app.see(picture);
  await app.see("Picture not loaded: A chart");
  await app.click("button", "Review and approve");
  const live =
    "return document.querySelectorAll('#root script, b, img:not(nav img), a[href^=javascript]').length";
  for (const list of [() => app.find("list", "What it does"), () => openSteps(app)]) {
    await app.see(/report ?(direction mark|⟦U\+202E⟧) ?txt\.exe/, await list());
    assert.equal(await app.driver.executeScript(live), 0);
  }
  assert.equal(await app.driver.getTitle(), "Countersign");

  // The content security policy holds by itself, should a picture ever get into the page.
  const load = "Object.assign(new Image(), { src: arguments[0], onerror: () => arguments[1]() })";
  await app.driver.executeAsyncScript(load, `${remote}/planted.png`);
  assert.deepEqual(asked, []);
});
