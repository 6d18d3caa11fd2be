// A planner program. Its goal is JSON that says which calls, questions and drafts to give.
import { writeFileSync } from "node:fs";
import process from "node:process";
import { json } from "node:stream/consumers";

const input = await json(process.stdin);
const { calls, questions, drafts, write } = JSON.parse(input.goal);
if (write) writeFileSync(write, "written by the planner");

function reply() {
  if (calls && input.results.length === 0) return { calls };
  if (questions && Object.keys(input.answers).length === 0) return { questions };
  const draft = input.problems.length > 0 ? drafts.at(-1) : drafts[0];
  const found = JSON.stringify([input.answers, input.results.map(({ output }) => output?.text)]);
  return { plan: draft.replace("## Steps", `## Assumptions\n\`${found}\`\n\n## Steps`) };
}
process.stdout.write(JSON.stringify(reply()));
