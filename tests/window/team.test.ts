import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Home, NAME, until, windowTest } from "./support/index.ts";
import { appends, openApproval, planOf, reads } from "./support/plans.ts";

const TITLE = "Post the opening hours";
const hours = (line: string) =>
  planOf(TITLE, [
    reads("hours", "hours.txt"),
    appends("board.txt", `${line}: {{ steps.hours.output.text }}`),
  ]);

async function person(name: string, shared: string) {
  const home = new Home();
  await home.cli(["init", "--name", name, "--workspace", home.workspace]);
  await home.cli(["shared-folder", shared]);
  return home;
}

async function addTo(admin: Home, newcomer: Home) {
  const card = await newcomer.cli<{ file: string; code: string }>(["team", "card"]);
  await admin.cli(["team", "add", card.file, "--code", card.code, "--group", "Finance"]);
  return admin.cli<{ file: string; code: string }>(["team", "export"]);
}

windowTest("one asks, two sign, one of them in the window, and only then it runs", async ({ home, open }) => {
  const shared = join(home.root, "shared");
  const [asker, first] = await Promise.all([person("Asker", shared), person("First", shared), home.init()]);
  try {
    await home.cli(["shared-folder", shared]);
    await asker.cli(["policy", "add", "All plans need two people from Finance"]);
    const team = await addTo(asker, first);
    await first.cli(["team", "join", team.file, "--code", team.code]);
    await addTo(asker, home);

    const app = await open();
    await app.click("button", "Asker's team has added you");
    await app.see(team.code);
    await app.click("checkbox", "Asker read out the same code");
    await app.checkScreen("team-join");
    await app.click("button", "Join the team");
    await app.unlock();
    await app.see("You are in the team.");

    asker.write("hours.txt", "9 to 5");
    const { plan } = await asker.importPlan(hours("Open"));
    await asker.cli(["send", plan, "--version", "1"]);
    await app.click("button", TITLE);
    await app.click("tab", "Rehearsal");
    await app.see(/\+ Open/, await app.find("list", "Rehearsed steps"));
    await app.click("tab", "Read and comment");
    await app.click("button", "Comment on step 2");
    await app.fill("Your comment on step 2", "Say when.");
    await app.checkScreen("team-comment");
    await app.click("button", "Request changes");
    await app.gone("dialog");
    assert.match(JSON.stringify(await asker.cli(["collect"])), /asked for changes/);

    await asker.importPlan(hours("Open from nine"), plan);
    const { request } = await asker.cli<{ request: string }>([
      "send",
      plan,
      "--version",
      "2",
      "--bind-rehearsal",
    ]);
    await first.cli(["collect"]);
    await first.cli(["decide", request, "--as", "approve"]);
    await asker.cli(["collect"]);
    await asker.cli(["run", plan], 3);

    await app.click("button", TITLE);
    await app.see(/since version 1, which you last reviewed/);
    await app.see(/All plans need two people from Finance/);
    await app.checkScreen("team-review");
    await app.click("tab", "Graph");
    await app.checkScreen("team-graph");
    await app.click("tab", "Files 1");
    await app.see(/Open from nine/, await app.find("list", "What it does"));
    assert.ok(!existsSync(join(asker.workspace, "board.txt")));
    await app.click("button", "Approve");
    await app.gone("dialog");
    await asker.cli(["collect"]);
    await asker.cli(["run", plan]);
    assert.match(asker.read("board.txt"), /Open from nine/);
    await app.goTo("Approvals");
    await app.see("Signed by you for others");
  } finally {
    [asker, first].forEach((other) => other.remove());
  }
});

windowTest("an administrator adds a person and a rule, asks, withdraws and packs", async ({ home, open }) => {
  const shared = join(home.root, "shared");
  const [other] = await Promise.all([person("Other", shared), home.init()]);
  try {
    home.write("hours.txt", "9 to 5");
    const { plan } = await home.importPlan(hours("Open"));
    await home.cli(["shared-folder", shared]);
    const card = await other.cli<{ code: string }>(["team", "card"]);
    const app = await open();
    await app.click("button", "Other asks to join");
    await app.see(card.code);
    await app.click("checkbox", "Other read out the same code");
    await app.fill("Groups", "Finance");
    await app.click("button", "Add to the team");
    await app.unlock();
    await app.gone("dialog");
    const team = await home.cli<{ file: string; code: string }>(["team", "export"]);
    await other.cli(["team", "join", team.file, "--code", team.code]);

    await app.goTo("Settings");
    await app.click("tab", "People");
    await app.see(/Finance/);
    await app.checkScreen("team-people");
    await app.click("tab", "Policy");
    await app.click("button", "Add a rule");
    await app.fill("Rule", "nobody approves a version they wrote");
    await app.see("Understood as: Nobody approves a version that they wrote.");
    await app.checkScreen("team-rule");
    await app.click("button", "Sign the rule");
    await app.gone("dialog");

    await openApproval(app, TITLE);
    await app.see("Yet to sign: Other");
    assert.equal(await (await app.find("button", "Approve")).isEnabled(), false);
    await app.checkScreen("team-own-version");
    await app.click("button", "Send to others");
    await app.click("button", "Send the request");
    await app.gone("dialog");
    const { arrived } = await other.cli<{ arrived: { request?: string }[] }>(["collect"]);
    await other.cli(["decide", arrived.flatMap((it) => it.request ?? []).join(), "--as", "approve"]);

    await app.goTo("Approvals");
    await app.see("1 run left");
    await app.checkScreen("team-approvals");
    await app.click("button", "Withdraw");
    await app.click("button", /^Withdraw/, await app.find("dialog"));
    await app.see("No approval is in force");
    await home.cli(["run", plan], 3);

    await home.cli(["run", (await home.importPlan(planOf("Look", [reads("hours", "hours.txt")]))).plan]);
    await app.click("button", "Evidence pack");
    await app.fill("Put it in", home.root);
    await app.click("button", "Make the pack");
    await app.see("The pack is sealed");
    const pack = await until("the pack is there", () =>
      readdirSync(home.root).find((name) => name.startsWith("evidence-")),
    );
    const found = await other.cli(["verify", join(home.root, pack), "--fingerprint", team.code]);
    assert.equal(found.sealed_by, NAME);
  } finally {
    other.remove();
  }
});

windowTest(
  "a long list of approvals shows those that expire first, and the rest on request",
  async ({ home, open }) => {
    await home.init();
    for (let hours = 31; hours > 0; hours--) {
      const { plan } = await home.importPlan(planOf(`Notice ${hours} h`, [appends("board.txt", "x")]));
      await home.cli(["approve", plan, "--version", "1", "--expires", `${hours}h`]);
    }
    const app = await open();
    await app.goTo("Approvals");
    await app.see("Notice 30 h");
    assert.doesNotMatch(await app.text(), /Notice 31 h/);
    await app.click("button", "Show those that expire later");
    await app.see("Notice 31 h");
    assert.doesNotMatch(await app.text(), /expire later/);
  },
);
