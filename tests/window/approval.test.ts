import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { type App, NAME, windowTest } from "./support/index.ts";
import {
  acceptConcern,
  appends,
  changeTerms,
  openApproval,
  openSteps,
  outcomeOf,
  planOf,
  reads,
  type StepSketch,
  writes,
} from "./support/plans.ts";

const SECTIONS = `
## Rollback or recovery
The branch files are put back as they were. The notice cannot be recalled, so a correction would have to be posted.

## Done condition
Every branch has the new opening hours in its folder, and the notice is on the board in the staff room.
`;

function tenSteps(hours: string) {
  const branches = ["north", "south", "east", "west", "harbour", "airport"];
  const steps: StepSketch[] = [
    reads("hours", "hours.txt"),
    ...branches.map((branch) => writes(`branches/${branch}/opening-hours-{{ inputs.season }}.txt`, hours)),
    [
      "Post the notice",
      { tool: "shell.run", with: { argv: ["cp", "hours.txt", "board.txt"] }, approval: true },
    ],
    appends("log.txt", "{{ steps.hours.output.text }}"),
    ["Tell the branch managers"],
  ];
  const frontMatter = {
    budget: { max_steps: 30, max_cost: 2.5, max_wall_time: "10m" },
    inputs: { season: { type: "text", default: "winter" } },
  };
  return planOf("Change the opening hours", steps, frontMatter) + SECTIONS;
}

/** The boxes that have more content than room, but for the open tab's own. */
function scrolling(app: App) {
  return app.driver.executeScript<string[]>(`
    return [...document.querySelectorAll("[role=dialog], [role=dialog] *:not([role=tabpanel] *)")]
      .filter((box) => /auto|scroll/.test(getComputedStyle(box).overflow))
      .filter((box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth)
      .map((box) => box.className + ": " + box.scrollHeight + " in " + box.clientHeight)`);
}

windowTest(
  "a ten-step request shows its consequences at 1024 × 700, revised or not",
  async ({ home, open }) => {
    await home.init();
    home.write("hours.txt", "9 to 5");
    const { plan } = await home.importPlan(tenSteps("9 to 5"));
    const app = await open();
    await app.resize(1024, 700);
    const dialog = await openApproval(app, "Change the opening hours");
    await app.see(
      /Runs 1 command, writes 7 files.* High risk Commands cannot be undone/,
      await outcomeOf(app),
    );
    await app.see("branches/harbour/opening-hours-winter.txt", dialog);
    await app.see("The whole plan, 10 steps · once · expires in 24 hours · your signature is enough", dialog);
    assert.deepEqual(await scrolling(app), []);
    await app.checkScreen("approval-ten-steps");

    await openSteps(app);
    assert.equal((await app.all("checkbox", /^Include step/, dialog)).length, 10);
    for (const part of [
      "Show what a test needs.",
      "branches/harbour/opening-hours-winter.txt",
      "High risk Step 8 makes a change that Countersign cannot undo by itself.",
      "Every branch has the new opening hours",
      "The branch files are put back",
      "Step 8 is the first that cannot be undone.",
      "At most 30 steps, 10 minutes, a cost of 2.5",
    ]) {
      await app.see(part, dialog);
    }
    await app.checkScreen("approval-steps");

    await home.importPlan(tenSteps("8 to 6"), plan);
    await app.resize(1024, 700);
    await app.click("button", "Review version 2");
    await app.see(
      /“9 to 5” to “8 to 6”.*4 more differences/,
      await app.find("region", "How the outcome differs"),
    );
    assert.deepEqual(await scrolling(app), []);
    await app.checkScreen("approval-revised");
    await openSteps(app);
    await app.see("since", await app.find("region", "Changes"));
  },
);

windowTest(
  "a version that arrives while the dialog is open is announced, and nothing is signed",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Friday")]));
    const app = await open();
    await openApproval(app, "Post the notice");
    // The worst moment: the approver has already clicked, and is typing the passphrase.
    await app.click("button", "Approve and run");
    await app.find("textbox", "Passphrase");
    await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Monday")]), plan);
    await app.unlock();

    await app.see("Version 2 arrived while you were reading");
    await app.checkScreen("approval-stale");
    for (const name of ["Approve", "Approve and run"])
      assert.equal(await (await app.find("button", name)).isEnabled(), false);
    await home.cli(["run", plan], 3);
    await home.cli(["run", plan, "--version", "1"], 3);
    assert.deepEqual(readdirSync(home.workspace), []);
  },
);

windowTest("the approver narrows the scope, sets expiry and runs, and withdraws", async ({ home, open }) => {
  await home.init();
  const { plan } = await home.importPlan(
    planOf("Keep two logs", [appends("a.txt", "a"), appends("b.txt", "b")]),
  );
  const app = await open();
  await openApproval(app, "Keep two logs");
  await app.see("Writes 2 files.");
  await app.click("button", "Change");
  await app.choose("Expires in", "8 hours");
  await app.fill("Number of runs", "3");
  await app.checkScreen("approval-terms");
  await app.click("button", "Choose the steps");
  await app.click("checkbox", "Include step 2");
  await app.see("1 of 2 steps; the rest is skipped · 3 runs · expires in 8 hours");
  await app.see("Writes 1 file.");
  await app.fill("Note", "Only the first log");
  await app.click("button", "Approve");
  await app.unlock();
  await app.see(
    `Approved by ${NAME} · 3 runs left · expires in 8 hours · only 1 step · “Only the first log”`,
  );
  await app.checkScreen("plan-approved");

  await app.click("button", "Run");
  await app.see("The run is complete.");
  assert.deepEqual(readdirSync(home.workspace), ["a.txt"]);
  await app.openPlan("Keep two logs");
  await app.see("2 runs left");
  await app.click("button", "Withdraw");
  await app.click("button", "Withdraw the approval");
  await app.gone("button", "Run");
  await home.cli(["run", plan], 3);
  assert.equal(home.read("a.txt"), "a");
});

windowTest(
  "requesting changes and rejecting keep their notes, and clear the inbox",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Friday")]));
    const app = await open();
    await app.click("button", "Review");
    await app.click("button", "Request changes");
    await app.fill("What should change?", "We close on Monday.");
    await app.checkScreen("request-changes");
    await app.click("button", "Send the request");
    await app.see("Nothing waits for you");
    await app.checkScreen("inbox-empty");
    await app.openPlan("Post the notice");
    await app.see(new RegExp(`${NAME} requested changes.*We close on Monday`));

    await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Sunday")]), plan);
    await app.find("button", /Version 2/);
    await app.click("button", "Review and approve");
    await app.fill("Note", "Still the wrong day.");
    await app.click("button", "Reject");
    await app.click("button", "Reject the plan");
    await app.see(/rejected this version.*Still the wrong day/);
    await home.cli(["run", plan], 3);
  },
);

windowTest(
  "the outcome shows the real change, and a run stops on other data to show the difference",
  async ({ home, open }) => {
    await home.init();
    home.write("draft.csv", "Paper,22\nToner,54\n");
    home.write("prices.csv", "Paper,21\nToner,54\n");
    await home.importPlan(
      planOf("Publish", [reads("draft", "draft.csv"), writes("prices.csv", "{{ steps.draft.output.text }}")]),
    );
    const app = await open();
    await openApproval(app, "Publish");
    await app.see("− Paper,21 + Paper,22");
    await app.checkScreen("approval-file");
    assert.equal(home.read("prices.csv"), "Paper,21\nToner,54\n");

    home.write("draft.csv", "Paper,99\nToner,54\n");
    await app.click("button", "Approve and run");
    await app.unlock();
    await app.find("group", "The run needs your signature to go on");
    assert.equal(home.read("prices.csv"), "Paper,21\nToner,54\n");
    await app.click("button", "Review and sign");
    await app.find("region", "How the outcome differs");
    await app.see("− Paper,21 + Paper,99");
    await app.checkScreen("run-data-moved");
    await app.click("button", "Approve and go on");
    await app.see("The run is complete.");
    assert.equal(home.read("prices.csv"), "Paper,99\nToner,54\n");
  },
);

windowTest("run-time values pass within the signed limits, and ask beyond them", async ({ home, open }) => {
  await home.init();
  const name = "{{ steps.name.output.stdout }}";
  await home.importPlan(
    planOf("File it", [
      ["Ask for the name", { id: "name", tool: "shell.run", with: { argv: ["printf", "march"] } }],
      writes(`archive/${name}.txt`, "in"),
      writes(`public/${name}.txt`, "out"),
    ]),
  );
  const app = await open();
  await openApproval(app, "File it");
  await app.see("cannot be known yet, so the run asks again there", await outcomeOf(app));
  await app.checkScreen("approval-not-known");
  await changeTerms(app, async () => {
    await app.click("button", "Set limits");
    await app.fill("Files in the folder", "archive");
    await app.checkScreen("approval-limits");
    await app.click("button", "Use these limits");
    await app.see("Allowed: in archive.");
  });
  await app.see("allowed: in archive", await app.find("region", "Terms"));
  await app.click("button", "Approve and run");
  await app.unlock();

  await app.find("button", "Review and sign");
  await app.checkScreen("run-waiting");
  await app.click("button", "Review and sign");
  await app.see("public/march.txt", await app.find("list", "What it does"));
  await app.fill("Note", "Enter does not sign.");
  await app.press(Key.ENTER);
  await app.checkScreen("run-go-on");
  assert.deepEqual(readdirSync(home.workspace).sort(), ["archive"]);
  await app.click("button", "Approve and go on");
  await app.see("The run is complete.");
  assert.equal(home.read("public/march.txt"), "out");
});

for (const [choice, paid] of [
  ["Skip what was done", "x"],
  ["Start over, and do it all again", "xx"],
] as const) {
  windowTest(
    `after a failed run, the approver sees what it did and chooses “${choice}”`,
    async ({ home, open }) => {
      await home.init();
      const { plan } = await home.importPlan(
        planOf("Pay out", [
          appends("paid.txt", "x"),
          [
            "Read the receipt",
            { tool: "file.read", with: { path: "receipt.txt" }, check: "output.text != ''" },
          ],
        ]),
      );
      await home.cli(["approve", plan, "--version", "1"]);
      await home.cli(["run", plan], 1);
      home.write("receipt.txt", "here now");
      const app = await open();
      await openApproval(app, "Pay out");
      await app.see(/paid\.txt.* will be skipped/, await app.find("list", "Already done"));
      await app.choose("Work already done", choice);
      if (paid === "xx") await acceptConcern(app, /repeats what was already done/);
      await app.checkScreen("approval-earlier-run");
      await app.click("button", "Approve and run");
      await app.unlock();
      await app.see("The run is complete.");
      assert.equal(home.read("paid.txt"), paid);
    },
  );
}
