/** Serves the window's pages to a browser, and carries their commands and events to and from the real program. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import type { WebDriver } from "selenium-webdriver";
import config from "../../../src-tauri/tauri.conf.json" with { type: "json" };

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Runs in the browser, in place of what Tauri puts in its own web view. */
const inBrowser = (secret: string) => `
  const waiting = new Map();
  const keep = (callback) => {
    const id = crypto.getRandomValues(new Uint32Array(1))[0];
    waiting.set(id, callback);
    return id;
  };
  const answers = new EventSource("/${secret}/answers");
  answers.onmessage = ({ data }) => JSON.parse(data).forEach(({ id, value }) => waiting.get(id)?.(value));
  const isOpen = new Promise((resolve) => (answers.onopen = resolve));
  window.__TAURI_EVENT_PLUGIN_INTERNALS__ = { unregisterListener() {} };
  window.__TAURI_INTERNALS__ = {
    transformCallback: keep,
    invoke: (command, args) => new Promise((resolve, reject) => {
      const id = keep((outcome) => ("error" in outcome ? reject(outcome.error) : resolve(outcome.result)));
      const body = JSON.stringify({ id, command, args });
      isOpen.then(() => fetch("/${secret}/commands", { method: "POST", body })).catch(reject);
    }),
  };
`;

/** Runs in the program's web view: starts these commands, and gives the answers and events that have come since. */
const EXCHANGE = `
  const [commands, done] = arguments;
  const relay = (window.relay ??= { out: [] });
  const post = (id, value) => (relay.out.push({ id, value }), relay.wake?.());
  for (const { id, command, args } of JSON.parse(commands)) {
    if (command === "plugin:event|listen") {
      const listener = args.handler;
      args.handler = __TAURI_INTERNALS__.transformCallback((event) => post(listener, event));
    }
    __TAURI_INTERNALS__.invoke(command, args).then((result) => post(id, { result }), (error) => post(id, { error }));
  }
  const timer = setTimeout(() => relay.wake(), relay.out.length ? 0 : 40);
  relay.wake = () => {
    clearTimeout(timer);
    relay.wake = null;
    done(JSON.stringify(relay.out.splice(0)));
  };
`;

/** `program` drives the real program, which shows an empty page. `bundle` is the folder of the built window. */
export async function startRelay(program: WebDriver, bundle: string) {
  const secret = randomUUID();
  const commands: unknown[] = [];
  const policy = config.app.security.csp
    .replace(/connect-src[^;]*/, "connect-src 'self'")
    .replace("style-src", `style-src 'nonce-${secret}'`);
  let page: ServerResponse | undefined;
  const serve = async (path: string, response: ServerResponse) => {
    const name = path === "/" ? "index.html" : path;
    const content = await readFile(join(bundle, name));
    response.setHeader("content-type", TYPES[extname(name)] ?? "application/octet-stream");
    response.setHeader("content-security-policy", policy);
    response.end(
      name === "index.html" ? String(content).replace("<style>", `<style nonce="${secret}">`) : content,
    );
  };
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (pathname === `/${secret}/answers`) {
      page = response.writeHead(200, { "content-type": "text/event-stream" });
      page.flushHeaders();
      return;
    }
    const work =
      pathname === `/${secret}/commands`
        ? json(request).then((command) => (commands.push(command), void response.end()))
        : serve(pathname, response);
    work.catch(() => response.writeHead(404).end());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const carry = async () => {
    while (server.listening) {
      const answers = await program.executeAsyncScript<string>(EXCHANGE, JSON.stringify(commands.splice(0)));
      if (answers !== "[]") page?.write(`data: ${answers}\n\n`);
    }
  };
  carry().catch(() => "The program has ended, which the test sees for itself.");
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    /** To run in the browser before any page does. */
    script: `{${inBrowser(secret)}}`,
    stop: () => server.close().closeAllConnections(),
  };
}
