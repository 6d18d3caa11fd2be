import assert from "node:assert/strict";
import { GOOGLE } from "./model.ts";
import { type Agent, agentTest, FEEDBACK, HELD, PLAN, REVISED, type Story } from "./support.ts";

const GEMINI_CLI: Agent = {
  id: "gemini-cli",
  dialect: GOOGLE,
  script: "@google/gemini-cli/bundle/gemini.js",
  configure(home, url) {
    const settings = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    };
    home.write("../.gemini/settings.json", JSON.stringify(settings));
    home.write("../.gemini/trustedFolders.json", JSON.stringify({ [home.workspace]: "TRUST_FOLDER" }));
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "none" };
  },
};

/** Its own permissions allow every write. */
function start(story: Story) {
  story
    .spawn("--approval-mode=auto_edit", "--model=gemini-2.5-pro", "--prompt=Write the notice.")
    .stdin.end();
}

const write = (file_path: string, content: string) => ({ tool: "write_file", input: { file_path, content } });
const WRITE_NOTICE = write("notice.md", "Closed");

agentTest(GEMINI_CLI, "Gemini CLI writes only once its revised plan is approved", async (story) => {
  start(story);
  assert.match(await story.play(WRITE_NOTICE), HELD);
  const topic = { tool: "update_topic", input: { title: "Notice", strategic_intent: "Plan it." } };
  assert.doesNotMatch(await story.play(topic), HELD);

  await story.play({ tool: "enter_plan_mode", input: {} });
  const [folder] =
    /\.\.\/\.gemini\/[\w/-]+\/plans/.exec(story.model.request) ?? assert.fail("No folder is named.");
  const handIn = { tool: "exit_plan_mode", input: { plan_filename: "plan.md" } };
  await story.play(write(`${folder}/plan.md`, PLAN));
  assert.ok((await story.playAndRequestChanges(handIn)).includes(FEEDBACK));
  assert.ok(!story.has("notice.md"));

  await story.play(write(`${folder}/plan.md`, REVISED));
  await story.playAndApprove(handIn);
  await story.play(WRITE_NOTICE);
  assert.equal(story.home.read("notice.md"), "Closed");
});

agentTest(GEMINI_CLI, "Gemini CLI writes nothing when the hook's program is missing", async (story) => {
  story.removeProgram();
  start(story);
  assert.match(await story.play(WRITE_NOTICE), /Countersign gave no answer/);
  assert.ok(!story.has("notice.md"));
});
