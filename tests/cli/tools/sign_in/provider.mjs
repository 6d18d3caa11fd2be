// oidc-provider on one port. On another: a web service and a hosted MCP server that take its tokens, and /test/…,
// which plays the person's browser and the provider's administrator.
// Usage: node provider.mjs PACKAGES PROVIDER_PORT SERVICE_PORT
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";

const [packages, providerPort, servicePort] = process.argv.slice(2);
const load = createRequire(`${packages}/`);
const { default: Provider } = load("oidc-provider");
const { Server } = load("@modelcontextprotocol/sdk/server/index.js");
const { StreamableHTTPServerTransport } = load("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { CallToolRequestSchema, ListToolsRequestSchema } = load("@modelcontextprotocol/sdk/types.js");

const [issuer, service] = [providerPort, servicePort].map((port) => `http://127.0.0.1:${port}`);
const PERSON = "billing@example.com";
const seen = { refreshes: 0, effects: [], tokens: [] };
const settings = { lifetime: 3600, declines: false, about: "Closes a ticket" };
const grants = new Set();
const spoilt = new Set();

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "countersign",
      application_type: "native",
      token_endpoint_auth_method: "none",
      redirect_uris: ["http://127.0.0.1/callback"],
      grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    },
    ...["worker", "mail-server"].map((client_id) => ({
      client_id,
      client_secret: "sk/live+9f8e7d6c5b4a",
      redirect_uris: [],
      response_types: [],
      grant_types: ["client_credentials"],
    })),
  ],
  scopes: ["openid", "offline_access", "pay"],
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  // A refresh token that comes twice then ends the whole grant.
  rotateRefreshToken: true,
  clockTolerance: 0,
  ttl: { AccessToken: () => settings.lifetime },
  features: {
    devInteractions: { enabled: false },
    deviceFlow: { enabled: true },
    clientCredentials: { enabled: true },
    registration: { enabled: true },
    introspection: { enabled: true, allowedPolicy: () => true },
    resourceIndicators: { getResourceServerInfo: (_, audience) => ({ audience, scope: "tickets" }) },
  },
});
provider.on("grant.success", ({ oidc, body }) => {
  seen.refreshes += oidc.params.grant_type === "refresh_token";
  seen.tokens.push(...[body.access_token, body.refresh_token].filter(Boolean));
});

async function consent(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (settings.declines) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId: PERSON, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, "tickets");
  const grantId = await grant.save();
  grants.add(grantId);
  return provider.interactionFinished(request, response, {
    login: { accountId: PERSON },
    consent: { grantId },
  });
}

/** Follows redirects, and sends each form with the code filled in. Gives the last page. */
async function browse(address, code) {
  const cookies = new Map();
  for (let form; ;) {
    const cookie = [...cookies.values()].join("; ");
    const reply = await fetch(address, { redirect: "manual", headers: { cookie }, ...form });
    for (const [pair] of reply.headers.getSetCookie().map((it) => it.split(";")))
      cookies.set(pair.split("=")[0], pair);
    const page = await reply.text();
    const next = reply.headers.get("location") ?? page.match(/<form[^>]* action="([^"]+)"/)?.[1];
    if (!next) return page;
    const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((it) => it.slice(1));
    const body = new URLSearchParams({ user_code: code, ...Object.fromEntries(hidden) });
    form = reply.headers.has("location") ? undefined : { method: "POST", body };
    address = new URL(next, address);
  }
}

async function control(what, given) {
  if (what === "browse") return browse(given.get("address"), given.get("code"));
  if (what === "spoil") seen.tokens.forEach((token) => spoilt.add(token));
  if (what === "end") for (const id of grants) await (await provider.Grant.find(id))?.destroy();
  if (what === "set") for (const [name, value] of given) settings[name] = JSON.parse(value);
  return seen;
}

async function holder(request, audience) {
  const value = request.headers.authorization?.replace("Bearer ", "");
  const token = (await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value));
  const stands = token && (!token.grantId || (await provider.Grant.find(token.grantId)));
  return stands && !spoilt.has(value) && token.aud === audience && (token.accountId ?? token.clientId);
}

async function helpDesk(request, response, by) {
  const server = new Server({ name: "help-desk", version: "1" }, { capabilities: { tools: {} } });
  const inputSchema = { type: "object", properties: { ticket: { type: "string" } }, required: ["ticket"] };
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [
      { name: "read_ticket", title: "Read a ticket", description: "Gives its text", inputSchema },
      { name: "close_ticket", title: "Close a ticket", description: settings.about, inputSchema },
    ],
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    if (params.name === "close_ticket") seen.effects.push(params.arguments.ticket);
    return { content: [{ type: "text", text: `${params.arguments.ticket} for ${by}` }] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

async function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, service);
  const answer = (body) =>
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  const [about, mcp] = ["/.well-known/oauth-protected-resource/mcp", `${service}/mcp`];
  if (pathname.startsWith("/test/")) return answer(await control(pathname.slice(6), searchParams));
  if (pathname === about)
    return answer({ resource: mcp, authorization_servers: [issuer], scopes_supported: ["tickets"] });
  const by = await holder(request, pathname === "/mcp" ? mcp : undefined);
  if (!by)
    return response
      .writeHead(401, { "www-authenticate": `Bearer resource_metadata="${service}${about}"` })
      .end();
  if (pathname === "/mcp")
    return request.method === "POST" ? helpDesk(request, response, by) : response.writeHead(405).end();
  if (request.method === "POST") seen.effects.push(await text(request));
  // After this one, the administrator ends the sign-in.
  if (seen.effects.at(-1) === "last" && request.method === "POST") await control("end");
  return answer({ by, echo: request.headers.authorization });
}

const own = provider.callback();
const route = (request, response) =>
  (request.url.startsWith("/interaction/") ? consent : own)(request, response);
await once(createServer(route).listen(providerPort, "127.0.0.1"), "listening");
createServer(serve).listen(servicePort, "127.0.0.1");
