import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type App, type Home, NAME, until, windowTest } from "./support/index.ts";
import { appends, approveAndRun, planOf, reads, WAITS_FOR_GO, writes } from "./support/plans.ts";

const SLOW_PLAN = planOf("Slow job", [appends("log.txt", "1"), WAITS_FOR_GO, appends("log.txt", "3")]);

async function startSlowJob(home: Home, open: () => Promise<App>) {
  await home.init();
  await home.importPlan(SLOW_PLAN);
  const app = await open();
  await approveAndRun(app, "Slow job");
  await until("the command to start", () => home.read("started"));
  return app;
}

async function lastStatus(home: Home) {
  return (await home.cli<{ status: string }[]>(["runs"]))[0]?.status;
}

windowTest("a run is followed live, paused and resumed", async ({ home, open }) => {
  const app = await startSlowJob(home, open);
  await app.find("listitem", /^2 Wait for the go.* Running /);
  await app.checkScreen("run-running");
  await app.click("button", "Pause");
  await app.see("Pausing after the step that is under way");
  home.write("go", "");
  await app.see("The run is paused.");
  assert.equal(home.read("log.txt"), "1");
  await app.click("button", "Resume");
  await app.see("The run is complete.");
  assert.equal(home.read("log.txt"), "13");
});

windowTest("Stop everything breaks a run off, and cancelling ends it", async ({ home, open }) => {
  const app = await startSlowJob(home, open);
  await app.click("button", "Stop everything");
  await app.find("group", "Did step 2 happen?");
  await app.click("button", "Cancel run");
  await app.click("button", "Cancel the run");
  await app.see("What it had already done stays done.");
  assert.equal(await lastStatus(home), "cancelled");
  assert.equal(home.read("log.txt"), "1");
});

for (const [answer, ending, log, starts] of [
  ["It happened", "The run is complete.", "13", "x\n"],
  ["It did not: try again", "The run is complete.", "13", "x\nx\n"],
  ["Stop the run", "What it had already done stays done.", "1", "x\n"],
] as const) {
  windowTest(
    `after kill -9 in a command, the inbox asks, and the answer is “${answer}”`,
    async ({ home, open }) => {
      await (await startSlowJob(home, open)).kill();
      home.write("go", "");
      const app = await open();
      await app.click("button", "Answer");
      await app.see(/What was tried.*sh.*How to check/, await app.find("group", "Did step 2 happen?"));
      await app.checkScreen("run-outcome-unknown");
      assert.equal(home.read("started"), "x\n");
      await app.click("button", answer);
      await app.unlock();
      await app.see(ending);
      assert.deepEqual([home.read("log.txt"), home.read("started")], [log, starts]);
    },
  );
}

windowTest("a run that was killed between tries is offered at the next start", async ({ home, open }) => {
  await home.init();
  const late = { tool: "file.read", with: { path: "late.txt" }, on_failure: { retries: 20, backoff: "2s" } };
  await home.importPlan(planOf("Patient job", [appends("log.txt", "1"), ["Read it when it comes", late]]));
  const first = await open();
  await approveAndRun(first, "Patient job", /what step 2 finds/);
  await first.see("The next try is in");
  await first.screenshot("run-retrying");
  await first.kill();

  home.write("late.txt", "here");
  const app = await open();
  const offered = await app.find("list", "Interrupted");
  await app.checkScreen("inbox-interrupted");
  await app.click("button", "Resume", offered);
  await app.see("The run is complete.");
  await app.see(/Tried \d+ times\./);
  assert.equal(home.read("log.txt"), "1");
});

windowTest("closing the window during a run asks first", async ({ home, open }) => {
  const app = await startSlowJob(home, open);
  await app.clickTheCloseButton();
  await app.find("dialog", "1 run is under way");
  await app.checkScreen("close-guard");
  await app.click("button", "Keep running");
  assert.equal(await lastStatus(home), "running");

  await app.clickTheCloseButton();
  await app.click("button", "Finish the step and close");
  await app.see("Pausing after the step that is under way");
  home.write("go", "");
  await until("the window to close", () =>
    app.text().then(
      () => false,
      () => true,
    ),
  );
  assert.equal(await lastStatus(home), "paused");
  assert.equal(home.read("log.txt"), "1");
});

windowTest("a rollback is previewed, and asks before it loses a later edit", async ({ home, open }) => {
  await home.init();
  home.write("prices.csv", "old");
  const stamp = { tool: "shell.run", with: { argv: ["touch", "stamp"] } };
  await home.importPlan(
    planOf("Publish", [
      writes("prices.csv", "new"),
      writes("note.txt", "sent"),
      ["Stamp it", stamp],
      reads("lost", "lost.txt"),
    ]),
  );
  const app = await open();
  await approveAndRun(app, "Publish", /what step 4 finds/);
  await app.find("alert", /lost\.txt/);
  await app.checkScreen("run-failed");

  home.write("prices.csv", "edited by a colleague");
  await app.click("button", "Roll back");
  await app.see(/note\.txt.*prices\.csv/, await app.find("list", "What will be undone"));
  await app.see(/This cannot be undone.*touch/);
  await app.checkScreen("run-rollback");
  await app.click("button", "Sign and roll back");
  await app.find("group", "Undoing step 1 would lose a later change");
  assert.equal(home.read("prices.csv"), "edited by a colleague");
  assert.ok(!existsSync(join(home.workspace, "note.txt")));
  await app.click("button", "Undo it anyway");
  await app.see(/The run was only partly rolled back\..*touch/s);
  assert.equal(home.read("prices.csv"), "old");
});

windowTest(
  "an approval point, a used-up budget and an owner's step each take a signature",
  async ({ home, open }) => {
    await home.init();
    const steps = [appends("log.txt", "1", { approval: true }), appends("log.txt", "2")];
    const { plan } = await home.importPlan(
      planOf("Careful job", [...steps, ["Count the till", { owner: NAME }]], { budget: { max_steps: 1 } }),
    );
    // A signature on the outcome would answer the approval point too.
    await home.cli(["approve", plan, "--version", "1"]);
    await home.cli(["run", plan], 4);
    const app = await open();
    await app.click("button", "Sign");
    await app.click("button", "Review and sign");
    await app.see("log.txt", await app.find("list", "What it does"));
    assert.ok(!existsSync(join(home.workspace, "log.txt")));
    await app.click("button", "Approve and go on");
    await app.unlock();

    await app.see("Steps: 1 of 1");
    await app.see(/budget/i, await app.find("group", "The run needs your signature to go on"));
    await app.click("button", "Review and sign");
    await app.see("The budget is raised.");
    assert.equal(home.read("log.txt"), "1");
    await app.click("button", "Approve and go on");

    await app.find("group", "Step 3: Count the till");
    await app.goTo("Settings");
    await app.click("button", "Lock now");
    await app.goTo("Inbox");
    await app.click("button", "Open");
    await app.click("button", "Mark as done");
    await app.unlock();
    await app.see("The run is complete.");
    assert.equal(home.read("log.txt"), "12");
  },
);

windowTest("a plan that only reads runs unsigned, and its large output opens", async ({ home, open }) => {
  await home.init();
  home.write("big.txt", `The first line\n${"filler\n".repeat(100_000)}`);
  const inputs = { file: { type: "text", description: "Which file to read" } };
  await home.importPlan(planOf("Look", [reads("big", "{{ inputs.file }}")], { inputs }));
  const app = await open();
  await app.openPlan("Look");
  await app.click("button", "Run");
  await app.fill("File", "big.txt");
  await app.click("button", "Start the run");
  await app.see("needed no approval");
  await app.click("button", "Details of step 1");
  await app.click("button", /^Open \(\d+ kB\)/);
  await app.see("The first line", await app.find("dialog", "Output of step 1"));
  await app.checkScreen("run-artifact");
});
