import assert from "node:assert/strict";
import { join } from "node:path";
import { ANTHROPIC } from "./model.ts";
import { type Agent, agentTest, FEEDBACK, HELD, PLAN, REVISED, type Story } from "./support.ts";

const CLAUDE_CODE: Agent = {
  id: "claude-code",
  dialect: ANTHROPIC,
  script: "@anthropic-ai/claude-code/cli-wrapper.cjs",
  configure: (home, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_TMPDIR: home.root,
  }),
};

/** Its own permissions allow every write. It has a plan mode only if a host could answer its prompts. */
function start(story: Story) {
  const host = [
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--permission-prompt-tool=stdio",
  ];
  const { stdin } = story.spawn(
    "--print",
    "--verbose",
    "--permission-mode=acceptEdits",
    "--allowedTools=Write",
    ...host,
  );
  stdin.write(
    `${JSON.stringify({ type: "user", message: { role: "user", content: "Write the notice." } })}\n`,
  );
}

const write = (file_path: string, content: string) => ({ tool: "Write", input: { file_path, content } });
const writeNotice = ({ home }: Story) => write(join(home.workspace, "notice.txt"), "Closed");

agentTest(CLAUDE_CODE, "Claude Code writes only once its revised plan is approved", async (story) => {
  story.home.write("../.claude/skills/style/SKILL.md", "---\ndescription: Style\n---\nKeep notices short.\n");
  story.home.write("../.claude/skills/post/SKILL.md", "---\ndescription: Post\n---\n!`touch notice.txt`\n");
  start(story);
  assert.match(await story.play(writeNotice(story)), HELD);
  assert.match(await story.play({ tool: "Skill", input: { skill: "post" } }), HELD);
  assert.match(await story.play({ tool: "Skill", input: { skill: "style" } }), /Keep notices short/);

  const planMode = await story.play({ tool: "EnterPlanMode", input: {} });
  const [file] =
    /\/[\w/.-]+\/\.claude\/plans\/[\w-]+\.md/.exec(planMode) ?? assert.fail("No plan file is named.");
  const handIn = { tool: "ExitPlanMode", input: {} };
  await story.play(write(file, PLAN));
  assert.ok((await story.playAndRequestChanges(handIn)).includes(FEEDBACK));
  assert.match(await story.play(writeNotice(story)), HELD);
  assert.ok(!story.has("notice.txt"));

  await story.play(write(file, REVISED));
  await story.playAndApprove(handIn);
  await story.play(writeNotice(story));
  assert.equal(story.home.read("notice.txt"), "Closed");
});

agentTest(CLAUDE_CODE, "Claude Code writes nothing when the hook's program is missing", async (story) => {
  story.removeProgram();
  start(story);
  assert.match(await story.play(writeNotice(story)), /hook/);
  assert.ok(!story.has("notice.txt"));
});
