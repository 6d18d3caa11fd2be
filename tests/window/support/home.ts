import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";

export const REPOSITORY = resolve(import.meta.dirname, "../../..");
const CACHE = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
export const REAL_PARTS = process.env.COUNTERSIGN_REAL_PARTS || join(CACHE, "countersign");
export const NAME = "Test Approver";
export const PASSPHRASE = "correct horse battery";

/** `COUNTERSIGN_BIN_DIR` picks other binaries, such as a release build's. */
export function binary(name: string) {
  const target = process.env.CARGO_TARGET_DIR ?? "target";
  return resolve(REPOSITORY, process.env.COUNTERSIGN_BIN_DIR ?? join(target, "debug"), name);
}

/** One user's computer: a home folder, a data folder, a working folder and the command line. */
export class Home {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "countersign-")));
  readonly data = join(this.root, "data");
  readonly workspace = join(this.root, "work");
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    HOME: this.root,
    COUNTERSIGN_HOME: this.data,
  };

  constructor() {
    mkdirSync(this.workspace);
    this.write("../passphrase", PASSPHRASE);
  }

  /** Writes a file, relative to the working folder, and returns its full path. */
  write(path: string, content: string | Uint8Array) {
    const file = resolve(this.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  read(path: string) {
    return readFileSync(resolve(this.workspace, path), "utf8");
  }

  /** Runs the command line with `--json`, expects the exit status, and returns what it printed. */
  async cli<T = Record<string, unknown>>(args: string[], status = 0) {
    const env = { ...this.env, COUNTERSIGN_PASSPHRASE_FILE: join(this.root, "passphrase") };
    const child = spawn(binary("countersign"), [...args, "--json"], { env, cwd: this.root });
    const [out, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    assert.equal(child.exitCode, status, `countersign ${args.join(" ")}\n${out}${errors}`);
    return JSON.parse(out) as T;
  }

  init() {
    return this.cli(["init", "--name", NAME, "--workspace", this.workspace]);
  }

  /** A connection called "bank", whose requests are payments. */
  addBank(url: string, ...options: string[]) {
    return this.cli(["connection", "add", "bank", "http", "--url", url, "--effect", "payment", ...options]);
  }

  /** Imports Markdown as a new plan, or as the next version of `plan`. */
  importPlan(markdown: string, plan?: string) {
    const file = this.write("../plan.md", markdown);
    return this.cli<{ plan: string; version: number }>([
      "plan",
      "import",
      file,
      ...(plan ? ["--plan", plan] : []),
    ]);
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
