import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Home } from "./support/index.ts";
import { start, until } from "./support/processes.ts";

/** As much of the official SDK as the tests use. `scripts/real-parts` installs it. */
interface Sdk {
  Client: new (me: { name: string; version: string }) => {
    connect(transport: object): Promise<void>;
    listTools(): Promise<{ tools: { name: string }[] }>;
    callTool(call: object): Promise<{ isError?: boolean; structuredContent: Record<string, unknown> }>;
    close(): Promise<void>;
  };
  StdioClientTransport: new (server: object) => object;
}

/** Starts a server as an agent does from its settings: with its command and arguments, and nothing else. */
export async function officialClient(server: object) {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const load = createRequire(join(process.env.COUNTERSIGN_REAL_PARTS ?? join(cache, "countersign"), "mcp/"));
  const { Client } = load("@modelcontextprotocol/sdk/client/index.js") as Sdk;
  const { StdioClientTransport } = load("@modelcontextprotocol/sdk/client/stdio.js") as Sdk;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(server));
  return client;
}

/** A desktop message bus of the test's own, and everything that has been sent over it. */
export async function desktopBus(home: Home) {
  const socket = join(home.root, "bus");
  const address = `unix:path=${socket}`;
  const rules =
    '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/><allow eavesdrop="true"/>';
  const config = `<busconfig><listen>${address}</listen><policy context="default">${rules}</policy></busconfig>`;
  const daemon = start("dbus-daemon", ["--nofork", "--config-file", home.write("../bus.conf", config)]);
  await until("the bus", () => existsSync(socket));
  const monitor = start("dbus-monitor", ["--address", address]);
  let heard = "";
  monitor.stdout.on("data", (chunk) => (heard += chunk));
  await until("the monitor", () => heard);
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: address },
    hears: (wanted: RegExp) => until(`${wanted} on the bus`, () => wanted.test(heard)),
    [Symbol.dispose]: () => void daemon.kill(),
  };
}
