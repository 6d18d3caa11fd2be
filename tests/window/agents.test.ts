import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { desktopBus, officialClient } from "./agents-support.ts";
import { binary } from "./support/home.ts";
import { NAME, until, windowTest } from "./support/index.ts";
import { openApproval, planOf, writes } from "./support/plans.ts";

const TITLE = "Publish the notice";
const SETTINGS = "../.cursor/mcp.json";
const BEFORE = '{\n  "mcpServers": {\n    "other": { "command": "other-server" }\n  }\n}\n';

const notice = (text: string) => planOf(TITLE, [writes("notice.txt", text), ["Check the spelling"]]);

windowTest("the official MCP client gets changes requested, then an approval", async ({ home, open }) => {
  await home.init();
  home.write(SETTINGS, BEFORE);
  using bus = await desktopBus(home);
  const app = await open(bus.env);

  await app.goTo("Settings");
  await app.click("tab", "Agents");
  await app.click("button", "Connect Claude Code");
  await app.see("PreToolUse");
  await app.checkScreen("agents-connect");
  await app.click("switch", /^Hold back/);
  await until("the change without it", async () => !(await app.text()).includes("PreToolUse"));
  await app.click("button", "Cancel");
  await app.click("button", "Connect Cursor");
  await app.see('"countersign"');
  assert.equal(home.read(SETTINGS), BEFORE);
  await app.click("button", "Connect");
  await app.find("button", "Disconnect Cursor");
  await app.checkScreen("agents");

  const { mcpServers } = JSON.parse(home.read(SETTINGS)) as { mcpServers: { countersign: object } };
  const client = await officialClient(mcpServers.countersign);
  const call = async (name: string, values: object) => {
    const { isError, structuredContent } = await client.callTool({ name, arguments: values });
    assert.equal(isError, false, JSON.stringify(structuredContent));
    return structuredContent;
  };
  try {
    assert.ok((await client.listTools()).tools.some(({ name }) => name === "submit_plan"));
    const { plan } = await call("submit_plan", { markdown: notice("Closed on Monday") });
    const decision = () => {
      const awaited = until("a decision", async () => {
        const verdict = await call("wait_for_decision", { plan });
        return verdict.decision === "pending" ? null : verdict;
      });
      // If a step in the window fails first, that is the failure to report.
      awaited.catch(() => undefined);
      return awaited;
    };
    await bus.hears(/member=Notify[^]*Publish the notice[^]*waits for your approval/);
    await app.click("button", /^Inbox 1/);
    await app.see("Cursor (agent)");

    const first = decision();
    await openApproval(app, TITLE);
    await app.click("button", "Request changes");
    await app.fill("What should change?", "It is Tuesday.");
    await app.click("button", "Send the request");
    const objection = await first;
    assert.deepEqual([objection.decision, objection.by], ["changes_requested", NAME]);
    assert.equal(String(objection.feedback).split("It is Tuesday.").length, 2);

    await call("submit_plan", { plan, markdown: notice("Closed on Tuesday") });
    const second = decision();
    await app.find("button", /Version 2/);
    await openApproval(app, TITLE);
    await app.see("Tuesday", await app.find("dialog", /^Approve/));
    await app.click("button", "Approve");
    await app.unlock();
    assert.deepEqual([(await second).decision, (await second).version], ["approved", 2]);

    const { next } = (await call("start_run", { plan })) as { next: { id: string } };
    assert.equal(home.read("notice.txt"), "Closed on Tuesday");
    const done = await call("report_progress", { plan, step: next.id, evidence: "No word is flagged." });
    assert.equal(done.status, "completed");
  } finally {
    await client.close();
  }

  await app.goTo("Runs");
  await app.click("button", TITLE);
  await app.see("Reported, not observed");
  await app.see("Cursor (agent) says that it did this: “No word is flagged.”");
  await app.checkScreen("agents-reported");

  await app.goTo("Settings");
  await app.click("tab", "Agents");
  await app.click("button", "Disconnect Cursor");
  await app.click("button", "Disconnect");
  await app.find("button", "Connect Cursor");
  assert.equal(home.read(SETTINGS), BEFORE);
});

windowTest("an agent that skips its hooks shows as not held, with the remedy", async ({ home, open }) => {
  await home.init();
  const app = await open();
  await app.goTo("Settings");
  await app.click("tab", "Agents");
  await app.click("button", "Connect Codex");
  await app.see("PreToolUse");
  await app.click("button", "Connect");
  await app.see("Not held");
  await app.see(/type \/hooks and trust/);
  await app.checkScreen("agents-not-held");
});

windowTest("what an agent does with its own tools shows on its plan and its run", async ({ home, open }) => {
  await home.init();
  const agent = ["--agent", "claude-code", "--home", home.data];
  const hook = (tool_name: string, tool_input: object) => {
    const event = {
      session_id: "one",
      hook_event_name: "PreToolUse",
      cwd: home.workspace,
      tool_name,
      tool_input,
    };
    execFileSync(binary("countersign"), ["hook", ...agent], { env: home.env, input: JSON.stringify(event) });
  };
  const markdown = planOf("Tidy the notes", [["Sort the notes"], ["Remove the doubles"]]);
  hook("mcp__countersign__submit_plan", { markdown });
  const client = await officialClient({ command: binary("countersign"), args: ["mcp", ...agent] });
  const call = async (name: string, values: object) =>
    (await client.callTool({ name, arguments: values })).structuredContent;
  try {
    const { plan } = await call("submit_plan", { markdown });
    await home.cli(["approve", String(plan), "--version", "1"]);
    const { next } = (await call("start_run", { plan })) as { next: { id: string } };
    hook("Bash", { command: "sort -o notes.txt notes.txt" });
    await call("report_progress", { plan, step: next.id, evidence: "Sorted." });
    hook("Write", { file_path: "<b>budget</b>.xlsx", content: "" });
  } finally {
    await client.close();
  }

  const app = await open();
  await app.goTo("Plans");
  await app.click("button", /Tidy the notes/);
  await app.click("button", /has made 2 calls with its own tools/);
  await app.see("sort -o notes.txt notes.txt");
  await app.checkScreen("agents-own-calls-plan");
  await app.goTo("Runs");
  await app.click("button", "Tidy the notes");
  await app.see("<b>budget</b>.xlsx", await app.find("list", "Calls outside the reported steps"));
  await app.checkScreen("agents-own-calls-run");
});
