import assert from "node:assert/strict";
import { exported, Forms, openEditor, saveVersion } from "./editor-support.ts";
import { type App, Key, windowTest } from "./support/index.ts";
import { appends, changeTerms, openApproval, planOf, reads, writes } from "./support/plans.ts";

const typedIn = async (app: App, label: string) => (await app.find("textbox", label)).getAttribute("value");

windowTest("the editor saves a number as it was typed, or says why it cannot", async ({ home, open }) => {
  await home.init();
  const { plan } = await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Friday")]));
  const app = await open();
  await openEditor(app, "Post the notice");
  await app.fill("Steps, at most", "10 000");
  await app.fill("Cost, at most", "1,500");
  await app.see("“1,500” can be read in two ways. Type 1500 or 1.5.");
  await app.checkScreen("number-in-doubt");

  await app.click("button", "Step 1");
  await app.fill("Give up after", "2,5");
  await app.click("button", "Save version");
  await app.see("Put 1 problem right first");
  await app.click("button", /^Plan Cost, at most: “1,500”/);
  assert.equal(await typedIn(app, "Cost, at most"), "1,500");
  await app.fill("Cost, at most", "1.500,25");
  await saveVersion(app);
  await app.see("Saved as version 2");
  const markdown = await exported(home, plan);
  assert.match(markdown, /max_steps: 10000, max_cost: 1500\.25/);
  assert.match(markdown, /timeout: 2m30s/);
});

windowTest(
  "formulas are built from menus, and one that they cannot say is left as it is",
  async ({ home, open }) => {
    await home.init();
    home.write("claims.csv", "Claim,Amount,Rate\nC-1,1000.50,2\nC-2,20.00,0.5\n");
    const odd = "row.Amount|int%7";
    const rows = "{{ steps.read.output.rows }}";
    const { plan } = await home.importPlan(
      planOf("Convert", [
        ["Read", { id: "read", tool: "table.read", with: { path: "claims.csv" } }],
        ["Work out", { tool: "table.compute", with: { rows, columns: { Odd: odd } } }],
      ]),
    );
    const app = await open();
    const forms = new Forms(app, home);
    await openEditor(app, "Convert");
    await forms.select("2");
    assert.equal(await typedIn(app, "Formula"), odd);
    await forms.entry("New columns", "Cents");
    await forms.formula("Cents", "Amount", ["plus …", "1,5"], ["times …", { pick: "Rate" }], ["in cents"]);
    await forms.entry("New columns", "Size");
    await forms.ifOtherwise("Size", ["Amount", "is more than", "1 000"], "large", "small");
    await app.checkScreen("formula-menus");
    await app.click("button", "Write a formula", await app.find("region", "What it does"));
    assert.deepEqual(
      await Promise.all((await app.all("textbox", "Formula")).map((it) => it.getAttribute("value"))),
      [odd, "((row.Amount + 1.5) * row.Rate * 100) | round"],
    );

    await forms.addStep("Rename", "Choose columns");
    await forms.columns("Columns to keep", "Claim", "Odd", "Cents", "Size");
    await forms.entry("New names", "Claim");
    await app.fill("Claim", "Number");
    await forms.addStep("Save", "Write a table");
    await app.fill("File", "out.csv");
    await saveVersion(app);
    await app.see("Saved as version 2");
    assert.ok((await exported(home, plan)).includes(odd));
    await home.cli(["approve", plan, "--version", "2"]);
    await home.cli(["run", plan]);
    assert.equal(
      home.read("out.csv").replace(/\uFEFF|\r/g, ""),
      "Number,Odd,Cents,Size\nC-1,6,200400,large\nC-2,6,1075,small\n",
    );
  },
);

windowTest("nothing is signed while a typed number is in doubt", async ({ home, open }) => {
  await home.init();
  const inputs = { limit: { type: "number", default: 5 } };
  await home.importPlan(
    planOf("Set the limit", [writes("limit.txt", "Up to {{ inputs.limit }}")], { inputs }),
  );
  const app = await open();
  await openApproval(app, "Set the limit");
  await app.fill("Limit", "10.000");
  await app.click("button", "Approve");
  await app.see("Type 10000 or 10.");
  await app.checkScreen("approval-number-in-doubt");
  assert.deepEqual(await app.all("textbox", "Passphrase"), []);

  await app.fill("Limit", "10.000,25");
  await changeTerms(app, async () => {
    await app.fill("Number of runs", "2,5");
    await app.click("button", "Done");
    await app.see("Type a whole number");
    await app.fill("Number of runs", "1");
  });
  await app.see("Up to 10000.25");
  await app.click("button", "Approve and run");
  await app.unlock();
  await app.see("The run is complete.");
  assert.equal(home.read("limit.txt"), "Up to 10000.25");
});

windowTest("a goal takes no check that would hold falsely", async ({ home, open }) => {
  await home.init();
  home.write("rows.csv", "name\nAna\nBo\n");
  const app = await open();
  await app.goTo("Goals");
  await app.click("button", "New goal");
  await app.fill("Objective", "Collect 1000 names");
  await app.fill("What must be true", "There are enough names");
  await app.choose("How it is checked", "A file holds a text");
  await app.fill("File", "rows.csv");
  await app.click("button", "Create goal");
  await app.find("alert", /is blank/);

  await app.choose("How it is checked", "A table has enough rows");
  await app.fill("At least", "1.000");
  await app.click("button", "Create goal");
  await app.see("Type 1000 or 1.");
  await app.checkScreen("goal-number-in-doubt");
  await app.fill("At least", "1 000");
  await app.click("button", "Create goal");
  await app.click("button", "Edit");
  assert.equal(await typedIn(app, "At least"), "1000");
});

windowTest("two clicks with no gap make one run", async ({ home, open }) => {
  await home.init();
  await home.importPlan(planOf("Warm up", [writes("warm.txt", "x")]));
  const { plan } = await home.importPlan(planOf("Pay once", [appends("paid.txt", "paid\n")]));
  const app = await open();
  await openApproval(app, "Warm up");
  await app.click("button", "Approve");
  await app.unlock();
  await app.gone("dialog");

  await openApproval(app, "Pay once");
  const button = await app.find("button", "Approve and run");
  await app.driver.executeScript("arguments[0].click(); arguments[0].click()", button);
  await app.see("The run is complete.");
  assert.equal((await home.cli<unknown[]>(["runs"])).length, 1);
  assert.equal(home.read("paid.txt"), "paid\n");
  assert.doesNotMatch(await app.text(), /done already/);

  await home.cli(["approve", plan, "--version", "1", "--runs", "2"]);
  const twice = `
    const options = { version: null, inputs: {}, approval: null };
    const start = () => __TAURI_INTERNALS__.invoke("start_run", { plan: arguments[0], options, ticket: "one dialog" });
    Promise.allSettled([start(), start()]).then((ends) => arguments[1](ends.map((end) => end.reason?.code ?? "run")));`;
  assert.deepEqual((await app.driver.executeAsyncScript<string[]>(twice, plan)).sort(), [
    "already_done",
    "run",
  ]);
});

windowTest(
  "a typed comment goes with a request for changes, and pasted text outlasts its import",
  async ({ home, open }) => {
    await home.init();
    await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Friday")]));
    const app = await open();
    await app.openPlan("Post the notice");
    await app.click("button", /^Comment on step 1/);
    await app.fill("Your comment", "We close on Monday.");
    await app.click("button", "Review and approve");
    await app.click("button", "Request changes");
    await app.see("Also sends 1 comment that you typed");
    await app.checkScreen("request-with-unsent");
    await app.click("button", "Send the request");
    await app.see(/requested changes.*Step 1.*We close on Monday/);

    await app.goTo("Plans");
    await app.click("button", "Import");
    await app.fill("Or paste the plan", "Nothing here is a step.");
    await app.click("button", "Preview");
    await app.click("button", "Change the text");
    assert.equal(await typedIn(app, "Or paste the plan"), "Nothing here is a step.");
    await app.click("button", "Preview");
    await app.find("dialog", "Import pasted text");
    await app.press(Key.ESCAPE);
    await app.click("button", "Import");
    assert.equal(await typedIn(app, "Or paste the plan"), "Nothing here is a step.");
  },
);

windowTest("a picked value is kept when the next click closes its step", async ({ home, open }) => {
  await home.init();
  const steps = [reads("notes", "notes.txt"), writes("copy.txt", "Seen: ", { needs: ["notes"] })];
  const { plan } = await home.importPlan(planOf("Copy the notes", steps));
  const app = await open();
  await openEditor(app, "Copy the notes");
  await app.click("button", "Step 2");
  await app.click("button", "Use a result or an input in “Content”");
  const clicked = [await app.find("option", /^Text/), await app.find("button", "Step 1")];
  await app.driver.executeScript("for (const it of arguments) it.click()", ...clicked);
  await app.find("heading", "Step 1");
  await app.click("button", "Step 2");
  await app.see(/^Seen: Text from step 1 ?$/, await app.find("textbox", "Content"));
  await saveVersion(app);
  await app.see("Saved as version 2");
  assert.match(await exported(home, plan), /Seen: \{\{ steps\.notes\.output\.text \}\}/);
});
