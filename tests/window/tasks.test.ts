import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type App, freePort, Key, REAL_PARTS, REPOSITORY, until, windowTest } from "./support/index.ts";
import { start, stop } from "./support/processes.ts";

async function openAgents(app: App) {
  await app.goTo("Settings");
  await app.click("tab", "Agents");
}

async function give(app: App, agent: string, text: string) {
  await openAgents(app);
  await app.click("button", `Give a task to ${agent}`);
  await app.fill("What should it do?", text);
  await app.click("button", "Send the task");
  await app.find("heading", text);
}

async function requestChanges(app: App, note: string) {
  await app.click("button", "Review and approve");
  await until("the dialog for changes", async () => {
    // The dialog grows while it loads, so a first click may miss.
    await (await app.all("button", "Request changes"))[0]?.click();
    return (await app.all("textbox", "What should change?")).length > 0;
  });
  await app.fill("What should change?", note);
  await app.click("button", "Send the request");
}

function stands(app: App, phase: string) {
  const current = "return document.querySelector('[aria-current=step]')?.innerText";
  return until(`the phase ${phase}`, async () =>
    (await app.driver.executeScript<string>(current)).includes(phase),
  );
}

windowTest(
  "all five phases with an agent on the Python SDK, and a plain task with another",
  async ({ home, open }) => {
    const port = await freePort();
    const script = join(REPOSITORY, "tests/cli/a2a/agent.py");
    const agents = start(join(REAL_PARTS, "a2a_python/bin/python"), [script, `${port}`, home.workspace]);
    agents.stderr.resume();
    const received = () => home.read("received.jsonl").trim().split("\n");
    try {
      await home.init();
      let app = await open();
      await until("the agents", () => fetch(`http://127.0.0.1:${port}`));
      await home.cli(["remote", "add", "greeter", `127.0.0.1:${port}/greeter`]);
      await openAgents(app);
      await app.click("button", "Add an agent");
      await app.fill("Address", `127.0.0.1:${port}${Key.ENTER}`);
      await app.see("No agent card could be read");
      await app.fill("Address", `127.0.0.1:${port}/refunds${Key.ENTER}`);
      await app.see("Questions, Search, Choice, Plan, Schedule");
      await app.checkScreen("task-card");
      await app.click("button", "Add the agent");
      await app.unlock();

      await give(app, "refund-desk", "Refund the orders with a complaint");
      await stands(app, "Questions");
      await app.see("The EU and the UK");
      assert.deepEqual(await app.all("group", /VAT/), []);
      await app.click("radio", "Europe");
      await app.click("button", "Send answers");
      await app.see("An answer is missing: “Refund the VAT too?”");
      await app.click("radio", "Yes");
      await app.checkScreen("task-questions");
      await app.click("button", "Send answers");
      home.write("hold", "");
      await app.click("checkbox", "EUR");
      await app.click("button", "Send answers");
      await app.see("2 items found so far");
      await stands(app, "Search");
      await app.checkScreen("task-discovery");

      await app.kill();
      rmSync(join(home.workspace, "hold"));
      app = await open();
      await app.see("With refund-desk · Choice");
      await app.checkScreen("task-inbox");
      await app.click("button", "Answer");
      await app.click("button", "Amount");
      await app.see(/Order 1043.*Order 1042.*Order 1045.*Order 1041.*Order 1044/);
      await app.click("button", "Choose all");
      await app.see("5 of 5 chosen, which is 2 too many");
      assert.equal(await (await app.find("button", "Send the choice")).isEnabled(), false);
      await app.click("button", "Clear all");
      await app.click("checkbox", "Order 1042");
      await app.checkScreen("task-selection");
      await app.fill("Search the items", "damaged");
      await app.click("button", "Choose these");
      await app.click("button", "Send the choice");

      await app.see("A refund cannot be taken back.");
      await app.see("The agent asked to start by itself.");
      await app.checkScreen("task-preview");
      await requestChanges(app, "Tell Finance as well");
      await app.see("4 steps, 3 minutes");
      await app.click("button", "Review and approve");
      await app.see("Tell Finance", await app.find("region", "Changes"));
      await app.see("A refund cannot be taken back.", await app.find("dialog"));
      await app.checkScreen("task-approval");
      assert.ok(!received().some((line) => line.includes('"approved": true')));
      await app.click("button", "Approve");
      await app.unlock();

      await stands(app, "Schedule");
      await app.see("Every Monday at 09:00");
      await app.fill("At", "07:30");
      await app.see("Every Monday at 07:30");
      await app.checkScreen("task-schedule");
      await app.click("button", "Accept with these times");
      await app.find("heading", "Refunds");
      await app.checkScreen("task-done");
      assert.match(received().at(-1) ?? "", /"cron": "30 7 \* \* 1"/);
      assert.equal(received().length, 7);

      await give(app, "greeter", "Write a card");
      await app.fill("Your answer", "the night shift");
      await app.click("button", "Send the answer");
      await app.see("Dear the night shift, thank you.");
      await give(app, "greeter", "Write another");
      await app.find("textbox", "Your answer");
      await app.checkScreen("task-plain");
      await app.click("button", "Cancel the task");
      await app.click("button", "Cancel the task", await app.find("dialog"));
      await app.see("The task was not finished");
    } finally {
      await stop(agents, "SIGKILL");
    }
  },
);

windowTest("the switch serves, and a remote yes waits for the approver", async ({ home, open }) => {
  await home.init();
  const [app, port] = await Promise.all([open(), freePort()]);
  const address = `http://127.0.0.1:${port}`;
  await openAgents(app);
  await app.fill("Port", `${port}`);
  await assert.rejects(fetch(address));
  await app.click("switch", "Take tasks from other agents");
  await app.unlock();
  await app.click("button", "Make a token");
  await app.fill("Who is it for?", `billing${Key.ENTER}`);
  const token = await until("the token", async () => /cs_\w+/.exec(await app.text())?.[0]);
  await app.click("button", "Done");
  await app.see("May read nothing");
  home.write("invoices/1.txt", "");
  await app.click("button", "Choose what it reads: billing");
  await app.click("checkbox", "invoices");
  await app.checkScreen("task-reads");
  await app.click("button", "Sign and save");
  await app.see("May read invoices in the working folder");

  let taskId: string | undefined;
  const say = async (text: string) => {
    const message = { messageId: randomUUID(), taskId, role: "ROLE_USER", parts: [{ text }] };
    const response = await fetch(address, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "A2A-Version": "1.0" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params: { message } }),
    });
    const { task } = (
      (await response.json()) as { result: { task: { id: string; status: { state: string } } } }
    ).result;
    taskId = task.id;
    return task.status.state;
  };
  const plan = (words: string) =>
    `# Leave a note\n## Steps\n1. Write it\n   \`\`\`yaml step\n   tool: file.write\n   with: { path: note.txt, content: ${words} }\n   \`\`\``;
  await say(plan("hello"));
  assert.equal(await say("yes"), "TASK_STATE_AUTH_REQUIRED");
  await app.see("From billing");
  await app.checkScreen("task-settings");
  await app.click("button", "Leave a note");
  await app.see("billing has sent a plan.");
  await app.checkScreen("task-served");
  await requestChanges(app, "Say goodbye instead");
  await app.see("Waits for the sender");
  await say(plan("goodbye"));
  await say("yes");
  assert.throws(() => home.read("note.txt"));
  await app.click("button", "Review and approve");
  await app.see("“hello” to “goodbye”", await app.find("region", "How the outcome differs"));
  await app.click("button", "Approve");
  await app.find("heading", "The run");
  assert.equal(home.read("note.txt"), "goodbye");

  await openAgents(app);
  await app.click("switch", "Take tasks from other agents");
  await until("the server to stop", () =>
    fetch(address).then(
      () => false,
      () => true,
    ),
  );
});
