import assert from "node:assert/strict";
import { until, windowTest } from "./support/index.ts";
import { approveAndRun, planOf, reads, WAITS_FOR_GO, writes } from "./support/plans.ts";

windowTest("a row added while a run waits is kept by reading the file afresh", async ({ home, open }) => {
  await home.init();
  home.write("guests.csv", "Ana\n");
  const addsZoe = writes("guests.csv", "{{ steps.list.output.text }}Zoe\n");
  await home.importPlan(planOf("Add a guest", [reads("list", "guests.csv"), WAITS_FOR_GO, addsZoe]));
  const app = await open();
  await approveAndRun(app, "Add a guest", /replaces guests\.csv/);
  await until("the command to start", () => home.read("started"));
  home.write("guests.csv", "Ana\nBen\n");
  home.write("go", "");

  await app.find("group", "Someone changed a file that this run had read");
  await app.checkScreen("run-file-changed");
  await app.click("button", "Read it afresh");
  await app.see("will be skipped");
  await app.checkScreen("run-file-afresh");
  await app.click("button", "Approve and run");
  await until("the file to be written", () => home.read("guests.csv")?.includes("Zoe"));
  assert.equal(home.read("guests.csv"), "Ana\nBen\nZoe\n");
  assert.equal(home.read("started"), "x\n");
});
