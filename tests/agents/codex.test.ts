import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { until } from "../window/support/index.ts";
import { OPENAI } from "./model.ts";
import { type Agent, agentTest, FEEDBACK, HELD, PLAN, REVISED, type Story } from "./support.ts";

const CONFIG = "../.codex/config.toml";

const CODEX: Agent = {
  id: "codex",
  dialect: OPENAI,
  script: "@openai/codex/bin/codex.js",
  configure(home, url) {
    // Its own permissions allow every write.
    const lines = [
      'sandbox_mode = "danger-full-access"',
      'model = "scripted"',
      'model_provider = "scripted"',
      `model_providers.scripted = { name = "Scripted", base_url = "${url}", wire_api = "responses" }`,
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "features = { daemon_auto_start = false, daemon_updates = false, plugins = false }",
    ];
    home.write(CONFIG, `${lines.join("\n")}\n`);
    return {};
  },
};

/** Does what `/hooks` does: it saves the fingerprints that Codex itself gives for the hooks. */
async function trustHooks(story: Story) {
  const { stdin, stdout } = story.spawn("app-server");
  const send = (message: object) => stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface(stdout)) {
    type Listed = { data: { hooks: { key: string; currentHash: string }[] }[] };
    const { id, result } = JSON.parse(line) as { id?: number; result: Listed };
    if (id === 1) send({ id: 2, method: "hooks/list", params: {} });
    if (id !== 2) continue;
    const hooks = result.data.flatMap((folder) => folder.hooks);
    const tables = hooks.map((it) => `[hooks.state."${it.key}"]\ntrusted_hash = "${it.currentHash}"\n`);
    story.home.write(CONFIG, [story.home.read(CONFIG), ...tables].join("\n"));
    stdin.end();
  }
  await story.ended();
}

const start = (story: Story, ...args: string[]) =>
  story.spawn("exec", "--skip-git-repo-check", ...args).stdin.end();
const propose = (plan: string) => `<proposed_plan>\n${plan}</proposed_plan>`;
const WRITE_NOTICE = { tool: "exec_command", input: { cmd: "printf Closed > notice.txt", login: false } };

agentTest(CODEX, "Codex writes only once its revised plan is approved", async (story) => {
  assert.match(await story.countersign("agent", "list"), /not held/i);
  await trustHooks(story);
  assert.doesNotMatch(await story.countersign("agent", "list"), /not held/i);

  start(story, "Write the notice.");
  assert.match(await story.play(WRITE_NOTICE), HELD);
  assert.ok((await story.playAndRequestChanges(propose(PLAN))).includes(FEEDBACK));
  assert.match(await story.play(WRITE_NOTICE), HELD);
  assert.ok(!story.has("notice.txt"));

  await story.playAndApprove(propose(REVISED));
  await story.ended();
  start(story, "resume", "--last", "Go ahead.");
  await story.play(WRITE_NOTICE);
  await until("the notice", () => story.home.read("notice.txt") === "Closed");
});

agentTest(CODEX, "Codex writes nothing when the hook's program is missing", async (story) => {
  await trustHooks(story);
  story.removeProgram();
  start(story, "Write the notice.");
  assert.match(await story.play(WRITE_NOTICE), /hook/);
  assert.ok(!story.has("notice.txt"));
});
