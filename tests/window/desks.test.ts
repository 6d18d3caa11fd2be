import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openEditor, pick, saveVersion } from "./editor-support.ts";
import { App, Home, REPOSITORY, until, windowTest } from "./support/index.ts";
import { withMail } from "./support/mail.ts";
import { appends, openApproval, planOf } from "./support/plans.ts";
import { badlySync } from "./support/sync.ts";

const CHECKLIST = join(REPOSITORY, "examples/month-end-checklist");
const sharedOf = (home: Home) => join(home.root, "shared");

async function joined(admin: Home, name: string, ...options: string[]) {
  const home = new Home();
  await home.cli(["init", "--name", name, "--workspace", home.workspace]);
  const card = await home.cli<{ file: string; code: string }>(["team", "card", "--out", home.root]);
  await admin.cli(["team", "add", card.file, "--code", card.code, ...options]);
  const team = await admin.cli<{ file: string; code: string }>(["team", "export", "--out", home.root]);
  await home.cli(["team", "join", team.file, "--code", team.code]);
  return home;
}

async function openStep(app: App, title: string) {
  await app.goTo("Inbox");
  await app.see(title, await app.find("list", "Waiting for you"));
  await app.click("button", "Month-end checklist");
  await app.find("group", new RegExp(title));
}

windowTest("three people close the month through a folder that syncs badly", async ({ home, open }) => {
  await home.init();
  const ben = await joined(home, "Ben", "--group", "Treasury", "--group", "Payables");
  const cora = await joined(home, "Cora", "--group", "Controller");
  const stopSyncing = badlySync([home, ben, cora].map(sharedOf));
  const others: App[] = [];
  try {
    for (const desk of [home, ben, cora]) await desk.cli(["shared-folder", sharedOf(desk)]);
    home.write("month-end/accruals.csv", readFileSync(join(CHECKLIST, "files/month-end/accruals.csv")));
    const text = readFileSync(join(CHECKLIST, "plan.md"), "utf8");
    await home.importPlan(text.replace("owner: Payables", "due: 2020-01-31"));
    await withMail(home, async (arrived) => {
      await home.cli(["notify", "--account", "mail"]);
      const app = await open();
      for (const desk of [ben, cora]) others.push(await App.open(desk));
      const [bens, coras] = others as [App, App];

      await bens.goTo("Settings");
      await bens.click("tab", "Messages");
      await bens.fill("Your email address", "ben@example.com");
      await bens.click("button", "Save");
      await bens.unlock();
      await bens.checkScreen("desks-messages");

      await openEditor(app, "Month-end checklist");
      await app.click("button", "Step 2");
      await pick(app, "Who: Anyone", "Ben");
      await saveVersion(app);
      await app.click("button", "Review and approve");
      await app.click("button", "Approve and run");
      await app.unlock();
      await app.see(/Step 1: Reconcile the bank With Ben.*Step 2: .*With Ben · due 2020-01-31 Late/);
      await app.checkScreen("desks-run");

      await openStep(bens, "Enter the last supplier invoices");
      await bens.click("button", "Hand it over…");
      await bens.choose("To", "Cora");
      await bens.click("button", "Sign and hand it over");
      await bens.gone("dialog");
      await bens.goTo("Inbox");
      await until("the step to leave Ben's inbox", async () => {
        const waiting = await bens.find("list", "Waiting for you");
        return !(await waiting.getText()).includes("Enter the last supplier invoices");
      });
      await openStep(bens, "Reconcile the bank");
      await bens.fill("What is the closing balance?", "18,204.11");
      await bens.click("button", /^Choose a file/);
      await bens.chooseFile("Choose a file", ben.write("statement.txt", "Closing balance 18,204.11"));
      await bens.find("button", /^statement.txt/);
      await bens.checkScreen("desks-own-step");
      await bens.click("button", "Sign and send");

      await openStep(coras, "Enter the last supplier invoices");
      await coras.see("Handed over by Ben");
      await coras.fill("Note", "All 31 are in");
      await coras.click("button", "Sign that it is done");
      await coras.unlock();
      await openStep(coras, "Review the accruals");
      await coras.click("button", "Reject row 3");
      await coras.fill("Reason for row 3", "It belongs to next year");
      await coras.click("button", "Approve the rest");
      await coras.checkScreen("desks-decisions");
      await coras.click("button", "Sign and send");

      await app.click("button", "Review and sign");
      await app.click("button", "Approve and go on");
      await app.see("The run is complete.");
      await app.see("Step 2 was handed over to Cora, signed by Ben.");
      await app.see("statement.txt");
      assert.doesNotMatch(home.read("month-end/accruals-to-post.csv"), /Example Events/);
      assert.match(home.read("month-end/accruals-to-post.csv"), /Example Legal/);
      for (const name of readdirSync(sharedOf(cora)))
        assert.doesNotMatch(readFileSync(join(sharedOf(cora), name), "utf8"), /Example Power|18,204/);

      const told = await arrived();
      assert.deepEqual(new Set(told.map(({ To }) => To[0]?.Address)), new Set(["ben@example.com"]));
      assert.equal(told.flatMap(({ Text }) => Text.match(/“Month-end checklist”: a step/g)).length, 2);
      assert.doesNotMatch(JSON.stringify(told), /Example Power|Reconcile/);
    });
  } finally {
    stopSyncing();
    for (const app of others) await app.kill();
    [ben, cora].forEach((desk) => desk.remove());
  }
});

windowTest(
  "terms are kept for the next signer, a request is mailed, and a deputy is named",
  async ({ home, open }) => {
    await home.init();
    const ben = await joined(home, "Ben");
    try {
      for (const desk of [home, ben]) await desk.cli(["shared-folder", sharedOf(home)]);
      await ben.cli(["notify", "--email", "ben@example.com"]);
      await home.cli(["policy", "add", "All plans need two people"]);
      const { plan } = await home.importPlan(planOf("Write the log", [appends("log.txt", "one")]));
      await withMail(home, async (arrived) => {
        await home.cli(["notify", "--account", "mail"]);
        const app = await open();
        await openApproval(app, "Write the log");
        await app.click("button", "Change");
        await app.fill("Number of runs", "3");
        await app.click("button", "Done");
        await app.click("button", "Approve");
        await app.unlock();
        await app.gone("dialog");

        await openApproval(app, "Write the log");
        await app.see(/3 runs.*You have signed this already/);
        await app.click("button", "Send to others");
        await app.click("checkbox", "Email it to them");
        await app.checkScreen("desks-send");
        await app.click("button", "Send the request");
        await app.see("It has been emailed.");
        const [mail, ...more] = await arrived();
        assert.deepEqual([mail?.Attachments.length, more], [1, []]);
        const [{ request }] = await ben.cli<[{ request: string }]>(["inbox"]);
        await ben.cli(["decide", request, "--as", "approve"]);
        await home.cli(["run", plan]);

        await app.goTo("Settings");
        await app.click("tab", "People");
        await app.click("button", "Name a deputy…");
        await app.choose("Who", "Ben");
        await app.fill("Up to", "£10,000");
        await app.checkScreen("desks-deputy");
        await app.click("button", "Sign");
        await app.see(/Ben, from \d.*up to £10,000/);
      });
    } finally {
      ben.remove();
    }
  },
);

windowTest(
  "a second pack gets a name of its own, and an auditor with no key checks it",
  async ({ home, open }) => {
    await home.init();
    const second = await joined(home, "The same", "--person", "Test Approver");
    const { plan } = await home.importPlan(planOf("Write the log", [appends("log.txt", "one")]));
    await home.cli(["approve", plan, "--version", "1"]);
    await home.cli(["run", plan]);
    const [auditor, packs] = [new Home(), join(home.root, "packs")];
    let auditors: App | undefined;
    try {
      const app = await open();
      await app.goTo("Settings");
      await app.click("tab", "People");
      await app.find("button", "Send the team's file");
      await app.goTo("Inbox");
      await app.click("button", "Write the log");
      for (const round of [1, 2]) {
        await app.click("button", "Evidence pack");
        await app.fill("Put it in", packs);
        await app.click("button", "Make the pack");
        if (round === 1) await app.unlock();
        await app.click("button", "Done");
      }
      const pack = join(packs, await until("two packs", () => readdirSync(packs)[1]));
      const { code } = await home.cli<{ code: string }>(["team", "show"]);

      auditors = await App.open(auditor);
      await auditors.click("button", "Check evidence…");
      await auditors.fill("The pack's folder", pack);
      await auditors.fill("The team's code or fingerprint", "0000-0000-0000-0000");
      await auditors.click("button", "Check it");
      await auditors.see("The pack does not hold");
      await auditors.click("button", "Back");
      await auditors.fill("The team's code or fingerprint", code);
      await auditors.click("button", "Check it");
      await auditors.see(/The pack holds.*“Write the log” ran on .* and was approved by Test Approver\./);
      await auditors.checkScreen("desks-auditor");
    } finally {
      await auditors?.kill();
      [auditor, second].forEach((desk) => desk.remove());
    }
  },
);

windowTest("a run that I have signed says whose signature it still waits for", async ({ home, open }) => {
  await home.init();
  (await joined(home, "Ben")).remove();
  const steps = [appends("log.txt", "one"), appends("log.txt", "two", { approval: true })];
  const { plan } = await home.importPlan(planOf("Write the log", steps));
  await home.cli(["approve", plan, "--version", "1"]);
  const { run } = await home.cli<{ run: string }>(["run", plan], 4);
  await home.cli(["policy", "add", "All plans need two people"]);
  await home.cli(["approve", "--run", run]);
  const app = await open();
  await app.goTo("Runs");
  await app.click("button", "Write the log");
  await app.see("You have signed. It waits for Ben");
});
