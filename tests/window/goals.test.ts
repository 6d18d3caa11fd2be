import assert from "node:assert/strict";
import { windowTest } from "./support/index.ts";

windowTest(
  "the example goal goes on after each approval and a restart, until its checks hold",
  async ({ home, open }) => {
    await home.init();
    let app = await open();
    await app.goTo("Goals");
    await app.checkScreen("goals-none");
    await app.click("button", /^Try an example/);
    await app.click("button", "Start");
    await app.see("“Classify the escalations” needs an approval");
    await app.checkScreen("goal-waiting");
    await app.click("button", "Review the plan");
    await app.see("Part of the goal");
    await home.cli(["approve", "classify-the-escalations", "--version", "1"]);
    await app.click("button", "Open the goal");
    await app.see("“Report the top five causes” needs an approval");

    await app.kill();
    await home.cli(["approve", "report-the-top-five-causes", "--version", "1"]);
    app = await open();
    await app.goTo("Goals");
    await app.see("5 of 5 checkpoints");
    await app.checkScreen("goals");
    await app.click("button", /^Find the top five causes/);
    await app.see("The done condition holds, and so does every validation.");
    assert.match(home.read("escalations/report.md"), /1\. Duplicate charge: 47/);
    await app.click("button", "Checkpoint: First safe artifact");
    await app.see("Next Carry out “Report the top five causes”.");
    await app.checkScreen("goal-log");
  },
);

windowTest("the form coaches, and a person decides what no check can", async ({ home, open }) => {
  await home.init();
  home.write("tickets.txt", 'All "urgent" tickets are closed');
  const app = await open();
  await app.goTo("Goals");
  await app.click("button", "New goal");
  await app.fill("Objective", "Improve support operations");
  await app.see("Name one result that someone could point at");
  await app.choose("How it is checked", "A file holds a text");
  await app.fill("What must be true", "The urgent tickets are closed");
  await app.fill("File", "tickets.txt");
  await app.fill("Text", '"urgent" tickets are closed');
  await app.checkScreen("goal-form");
  await app.click("button", "Add a forbidden action");
  await app.fill("forbidden action 1", "Upset anyone");
  await app.see("Not enforceable");
  await app.click("button", "Add a forbidden action");
  await app.fill("forbidden action 2", "Email customers");
  await app.see("Refuses every call that sends.");
  await app.click("button", "Add a tool");
  await app.click("menuitem", "Read a file");
  await app.click("button", "Add a validation");
  await (
    await app.find("textbox", "What must be true", await app.find("group", "validation 1"))
  ).sendKeys("The team agrees");
  await app.checkScreen("goal-form-rules");
  await app.click("button", "Create goal");
  await app.click("button", "Start");
  await app.see("Only a person can judge “The team agrees”.");

  await app.click("button", "Edit");
  await app.fill("Objective", "Close the urgent tickets");
  await app.click("button", "Save changes");
  await app.unlock();
  await app.see("The objective was changed");
  await app.click("button", "Go on");
  await app.goTo("Inbox");
  await app.see(/Goals that need you Close the urgent tickets Only a person can judge/);
  await app.click("button", "Close the urgent tickets");
  await app.click("button", "It is done");
  await app.click("button", "Sign");
  await app.see("Test Approver signed that it is done.");
  assert.equal((await home.cli(["verify"])).ok, true);
});
