import assert from "node:assert/strict";
import { until, windowTest } from "./support/index.ts";
import { acceptConcern, appends, planOf, reads } from "./support/plans.ts";

windowTest("after a failed run, the inbox asks whether the next is the same job", async ({ home, open }) => {
  await home.init();
  const steps = [appends("paid.txt", "paid\n"), reads("receipt", "receipt.txt")];
  const { plan } = await home.importPlan(planOf("Payroll", steps));
  const soon = () => new Date(Date.now() + 8000).toISOString().slice(0, 19);
  const add = ["schedule", "add", plan, "--when", soon(), "--zone", "UTC", "--if-missed", "run-once"];
  const { schedule } = await home.cli<{ schedule: string }>(add);
  const sign = () => home.cli(["schedule", "sign", schedule, "--version", "1", "--until", "2099-01-01"]);
  await sign();
  const app = await open();
  const shows = async (text: string) =>
    JSON.stringify(await home.cli(["schedule", "show", schedule])).includes(text);
  await until("the first run has failed", () => shows('"status":"failed"'));
  await home.cli(["schedule", "change", schedule, "--when", soon()]);
  await sign();
  await until("the next time waits", () => shows("undecided"));

  await app.goTo("Inbox");
  await app.see("the same job, or a new one?");
  await app.checkScreen("schedule-job-inbox");
  await app.click("button", "Answer");
  await app.see("paid.txt", await app.find("list", "Already done"));
  await app.click("radio", "A new job");
  await app.checkScreen("schedule-job");
  assert.equal(home.read("paid.txt"), "paid\n");
  await app.click("button", "Sign and run now");
  await app.unlock();
  await app.find("region", "About this run");
  await until("the new job has paid", () => home.read("paid.txt") === "paid\npaid\n");

  await app.goTo("Schedules");
  await app.click("button", "Payroll");
  await app.click("button", "Edit");
  await app.choose("Repeat", "Every month");
  await app.choose("On", "Day 31");
  await app.see("or on the last day of a shorter month");
  await app.choose("If a run does not complete", "The next run is a new job, and does everything");
  await app.checkScreen("schedule-edit");
  await app.click("button", "Save");
  await app.see("the next one is a new job and does everything", await app.find("dialog", /^Let/));
  for (const concern of [/repeats what was already done/, /what step 2 finds/])
    await acceptConcern(app, concern);
  await app.click("button", "Sign the schedule");
  await app.find("button", "Sign again");
  await app.checkScreen("schedule-signed");
});
