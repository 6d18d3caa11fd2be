import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { App, binary, Home, REAL_PARTS, until } from "../window/support/index.ts";
import { openApproval } from "../window/support/plans.ts";
import { type Dialect, Model, type Move } from "./model.ts";

const TITLE = "Write the notice";
export const PLAN = `# ${TITLE}\n\n1. Write that we are closed on Monday\n`;
export const REVISED = PLAN.replace("Monday", "Tuesday");
export const FEEDBACK = "The holiday has moved by a day.";
export const HELD = /Countersign denies this use of/;

export interface Agent {
  id: string;
  dialect: Dialect;
  /** The script that starts it, among the installed packages. */
  script: string;
  /** Points it at the model, switches off telemetry and updates, and returns its environment variables. */
  configure(home: Home, url: string): NodeJS.ProcessEnv;
}

/** A real agent on a computer of its own, with the test as its model and as the person who decides. */
export class Story {
  readonly home = new Home();
  readonly model: Model;
  /** What the agent has printed. */
  output = "";
  private readonly program = join(this.home.root, "countersign");
  private env = this.home.env;
  private child?: ChildProcess;

  constructor(private readonly agent: Agent) {
    this.model = new Model(agent.dialect);
  }

  /** Connects with a copy of the program, which a test can take away. */
  async connect() {
    await this.home.init();
    this.env = { ...this.env, ...this.agent.configure(this.home, await this.model.listen()) };
    copyFileSync(binary("countersign"), this.program);
    await this.countersign("agent", "connect", this.agent.id);
  }

  async countersign(...args: string[]) {
    return (await promisify(execFile)(this.program, args, { env: this.home.env })).stdout;
  }

  removeProgram() {
    rmSync(this.program);
  }

  /** Starts the agent, with its standard input open. */
  spawn(...args: string[]) {
    const script = join(REAL_PARTS, "agents/node_modules", this.agent.script);
    assert.ok(existsSync(script), `${script} is missing. Run scripts/real-parts --large.`);
    const options = { env: this.env, cwd: this.home.workspace, detached: true };
    const child = (this.child = spawn(process.execPath, [script, ...args], options));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (this.output += chunk));
    return child;
  }

  /** Waits for the agent to ask the model again, and returns what it has to tell. */
  async heard() {
    await until("the agent to ask the model", () => this.model.isAsked || this.hasEnded);
    assert.ok(this.model.isAsked, "The agent has ended.");
    return this.model.news;
  }

  /** Makes the model's next move, and returns what the agent tells it in reply. */
  async play(move: Move) {
    await this.heard();
    this.model.answer(move);
    return this.heard();
  }

  /** Hands in a plan, and requests changes in the window, since the command line cannot. */
  async playAndRequestChanges(move: Move) {
    await this.handIn(move, 1);
    const app = await App.open(this.home);
    try {
      await openApproval(app, TITLE);
      await app.click("button", "Request changes");
      await app.fill("What should change?", FEEDBACK);
      await app.click("button", "Send the request");
      return await this.heard();
    } finally {
      await app.kill();
    }
  }

  /** Hands in the revised plan, and approves it. */
  async playAndApprove(move: Move) {
    await this.home.cli(["approve", await this.handIn(move, 2), "--version", "2"]);
  }

  async ended() {
    await until("the agent to end", () => this.hasEnded);
    assert.equal(this.child?.exitCode, 0);
  }

  has(file: string) {
    return existsSync(join(this.home.workspace, file));
  }

  async close() {
    if (this.child?.pid && !this.hasEnded) {
      process.kill(-this.child.pid, "SIGKILL");
      await once(this.child, "exit");
    }
    this.model.close();
    this.home.remove();
  }

  private get hasEnded() {
    return this.child?.exitCode !== null || this.child.signalCode !== null;
  }

  private async handIn(move: Move, version: number) {
    await this.heard();
    this.model.answer(move);
    const { plan } = await until(`version ${version} in the inbox`, async () => {
      const inbox = await this.home.cli<{ plan: string; title: string; version: number }[]>(["inbox"]);
      return inbox.find((it) => it.title === TITLE && it.version === version);
    });
    assert.ok(!this.model.isAsked, "The agent did not wait for the decision.");
    return plan;
  }
}

export function agentTest(agent: Agent, title: string, tell: (story: Story) => Promise<void>) {
  test(title, { timeout: 600_000 }, async (context) => {
    assert.deepEqual(
      Object.keys(networkInterfaces()),
      ["lo"],
      "Use `npm run test:agents`, which is offline.",
    );
    const story = new Story(agent);
    context.after(() => story.close());
    try {
      await story.connect();
      await tell(story);
    } catch (error) {
      context.diagnostic(`The model last heard: ${story.model.news.slice(-2000)}`);
      context.diagnostic(`The agent last printed: ${story.output.slice(-2000)}`);
      throw error;
    }
  });
}
