import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { desktopBus, officialClient } from "./agents-support.ts";
import { binary } from "./support/home.ts";
import { until, windowTest } from "./support/index.ts";
import { appends, planOf } from "./support/plans.ts";

const TITLE = "Monthly report";
const INPUTS = {
  inputs: { month: { type: "text", default: "2024-01" }, copies: { type: "number", default: 2 } },
};
const report = (word: string) =>
  planOf(TITLE, [appends("reports.txt", `${word} {{ inputs.month }} {{ inputs.copies }}\n`)], INPUTS);

interface Listed {
  schedule: string;
  state: string;
}

windowTest(
  "a plan is scheduled, signed again after a change, and runs from the tray",
  async ({ home, open }) => {
    await home.init();
    const { plan } = await home.importPlan(report("Draft"));
    using bus = await desktopBus(home);
    const app = await open(bus.env);

    await app.goTo("Schedules");
    await app.see("Nothing is scheduled");
    await app.click("button", "New schedule");
    await app.choose("Plan", TITLE);
    await app.see("Every weekday at 09:00");
    await app.choose("Repeat", "Custom (cron)");
    await app.fill("Cron line", "0 9 30 2 *");
    await app.see("never comes");
    await app.choose("Repeat", "Every month");
    await app.fill("At", "5:30 pm");
    await app.fill("Time zone", "Asia/Tokyo");
    await app.choose("Month is", "Last month");
    await app.choose("Copies is", "Within a range");
    await app.fill("At most", "5");
    await app.see("Every month on day 1 at 17:30");
    assert.equal(
      (await app.all("listitem", / 1 .* 17:30$/, await app.find("region", "Next times"))).length,
      5,
    );
    await app.checkScreen("schedule-new");

    await app.click("button", "Review and sign");
    await app.see("The input “copies” may be anything from 0 to 5.");
    await app.checkScreen("schedule-sign");
    await app.click("button", "Sign the schedule");
    await app.unlock();
    await app.see("Left 4 runs");

    await app.click("button", "Sign again");
    await app.find("dialog", /^Let.*Version 1/);
    await home.importPlan(report("Final"), plan);
    await app.click("button", "Sign the schedule");
    await app.find("button", "Show it as it is now");
    assert.doesNotMatch(await (await app.find("dialog", /^Let/)).getText(), /Final/);
    await app.click("button", "Show it as it is now");
    await app.find("dialog", /^Let.*Version 2/);
    await app.click("button", "Not now");
    await app.see("Paused until signed");
    await bus.hears(/member=Notify[^]*Monthly report[^]*schedule needs you/);
    await app.goTo("Inbox");
    await app.see("The plan has changed since version 1 was signed.");
    await app.click("button", "Review and sign");
    await app.see("Final", await app.find("dialog", /^Let/));
    await app.click("button", "Sign the schedule");
    await app.see("for version 2");

    const markdown = planOf("Weekly digest", [appends("digest.txt", "sent\n")]);
    const agent = await officialClient({
      command: binary("countersign"),
      args: ["mcp", "--home", home.data],
    });
    try {
      const digest = (await agent.callTool({ name: "submit_plan", arguments: { markdown } }))
        .structuredContent.plan;
      const when = "every Friday at 16:00";
      await agent.callTool({ name: "propose_schedule", arguments: { plan: digest, when, zone: "UTC" } });
    } finally {
      await agent.close();
    }
    await app.goTo("Inbox");
    await app.see("test (agent) proposes it.");
    await app.checkScreen("schedule-inbox");
    await app.click("button", "Accept or edit");
    await app.click("checkbox", "Mon");
    await app.choose("Approval", "Ask me each time");
    await app.click("button", "Accept");
    await app.find("heading", "Every Monday and Friday at 16:00");
    await app.goTo("Schedules");
    await app.checkScreen("schedules");

    await app.clickTheCloseButton();
    await bus.hears(/carries on in the tray/);
    await bus.hears(/StatusNotifier/);
    const soon = new Date(Date.now() + 8000).toISOString().slice(0, 19);
    const add = ["schedule", "add", plan, "--when", soon, "--zone", "UTC", "--ask-each-time"];
    const { schedule } = await home.cli<Listed>(add);
    // The first was for version 2, which came from the command line.
    await bus.hears(/(Monthly report[^]{0,200}waits for your approval[^]*){2}/);
    await home.cli(["approve", plan, "--version", "2"]);
    await until("the run", () => existsSync(join(home.workspace, "reports.txt")));
    await until(
      "its end",
      async () => (await home.cli<Listed>(["schedule", "show", schedule])).state === "finished",
    );
    assert.equal(home.read("reports.txt"), "Final 2024-01 2\n");

    await promisify(execFile)(binary("countersign-desktop"), { env: home.env });
    await app.click("button", TITLE, await app.find("listitem", /Once, on/));
    await app.find("listitem", /Completed$/);
    await app.checkScreen("schedule");
  },
);
