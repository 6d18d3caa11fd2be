import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because a busy machine is no failure. */
const PATIENCE = Number(process.env.PATIENCE_SECONDS ?? 60) * 1000;

/** Asks until the answer is truthy. What `probe` throws counts as "not yet". */
export async function until<T>(what: string, probe: () => T | Promise<T>, patience = PATIENCE) {
  const deadline = Date.now() + patience;
  for (let pause = 30; ; pause = Math.min(pause * 1.5, 400)) {
    let cause: unknown;
    try {
      const answer = await probe();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
    await sleep(pause);
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => signal(child, "SIGTERM")));
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => process.exit(1));

/** Starts a program in a process group of its own, which ends with this process at the latest. */
export function start(program: string, args: string[], env = process.env) {
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  return child;
}

export async function stop(child: ChildProcess, name: NodeJS.Signals) {
  const ended = child.exitCode === null && child.signalCode === null ? once(child, "exit") : null;
  signal(child, name);
  await ended;
}

function signal(child: ChildProcess, name: NodeJS.Signals) {
  if (!running.delete(child) || child.pid === undefined) return;
  try {
    process.kill(-child.pid, name);
  } catch {
    // The whole group has ended already.
  }
}

/** A virtual screen on a display number that is free. */
export async function startScreen() {
  const server = start("Xvfb", [
    "-displayfd",
    "1",
    "-screen",
    "0",
    "1600x1000x24",
    "-nolisten",
    "tcp",
    "-noreset",
  ]);
  server.stderr.resume();
  const [number] = (await once(server.stdout, "data", { signal: AbortSignal.timeout(PATIENCE) })) as [Buffer];
  return { server, display: `:${number.toString().trim()}` };
}
