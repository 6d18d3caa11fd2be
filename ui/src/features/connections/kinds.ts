import { Database, Globe, HardDrive, type LucideIcon, Mail, Puzzle, Sparkles, Workflow } from "lucide-react";
import type { Connection, Effect, SecretSource, Service } from "../../bindings";
import { count } from "../../kit";

export type ServiceOf<K extends Service["kind"]> = Extract<Service, { kind: K }>;

interface Kind {
  label: string;
  icon: LucideIcon;
  purpose: string;
  exampleName: string;
  /** What this kind calls its secret, if it can have one. */
  secret?: string;
  blank: Service;
}

export const KINDS: Record<Service["kind"], Kind> = {
  email: {
    label: "Mail account",
    icon: Mail,
    purpose: "Send emails, with attachments",
    exampleName: "billing-mail",
    secret: "Password",
    blank: {
      kind: "email",
      host: "",
      port: 587,
      security: "starttls",
      certificate: null,
      user: "",
      from: "",
    },
  },
  http: {
    label: "Web service",
    icon: Globe,
    purpose: "Call a payment provider, a shop, a help desk or any other API",
    exampleName: "payments",
    secret: "Key",
    blank: {
      kind: "http",
      url: "",
      auth: { as: "bearer" },
      effect: "send",
      get_is_read: false,
      honours_idempotency_key: false,
    },
  },
  postgres: {
    label: "PostgreSQL database",
    icon: Database,
    purpose: "Look up and change rows on a database server",
    exampleName: "orders",
    secret: "Password",
    blank: {
      kind: "postgres",
      host: "",
      port: 5432,
      database: "",
      user: "",
      encrypted: true,
      certificate: null,
      effect: "write",
    },
  },
  sqlite: {
    label: "SQLite database",
    icon: HardDrive,
    purpose: "Look up and change rows in a database file",
    exampleName: "stock",
    blank: { kind: "sqlite", path: "", effect: "write" },
  },
  model: {
    label: "Language model",
    icon: Sparkles,
    purpose: "Draft and sort text, on this computer or with a provider",
    exampleName: "assistant",
    secret: "Key",
    blank: {
      kind: "model",
      api: "openai",
      url: "",
      model: "",
      input_price: "0",
      output_price: "0",
      is_read: false,
    },
  },
  mcp: {
    label: "Plug-in",
    icon: Puzzle,
    purpose: "Add the tools of an MCP server",
    exampleName: "shared-drive",
    secret: "Key",
    blank: { kind: "mcp", command: [], variables: {}, secret_variable: "", tools: [] },
  },
  temporal: {
    label: "Temporal cluster",
    icon: Workflow,
    purpose: "Hand long or heavy work to a workflow",
    exampleName: "batch-jobs",
    secret: "Key",
    blank: { kind: "temporal", url: "", namespace: "default", task_queue: "", effect: "write" },
  },
};

/** The backend names the entry when it saves. */
export const IN_KEYCHAIN: SecretSource = { from: "keychain", entry: "" };

export function blankConnection({ blank, secret }: Kind): Connection {
  return { name: "", service: blank, secret: secret ? IN_KEYCHAIN : null, max_calls_per_minute: null };
}

export const CHANGES: { value: Effect; label: string }[] = [
  { value: "write", label: "Changes data" },
  { value: "send", label: "Sends data or messages" },
  { value: "delete", label: "Deletes data" },
  { value: "commitment", label: "Makes commitments" },
  { value: "payment", label: "Makes payments" },
  { value: "permission", label: "Changes permissions" },
  { value: "deploy", label: "Deploys" },
];

export function makesPayments(service: Service) {
  const classed = service.kind === "mcp" ? service.tools : [service];
  return classed.some((it) => "effect" in it && it.effect === "payment");
}

/** What tells a connection from others of its kind. */
export function summary(service: Service) {
  switch (service.kind) {
    case "email":
      return service.from;
    case "postgres":
      return `${service.database} on ${service.host}`;
    case "sqlite":
      return service.path;
    case "model":
      return service.model;
    case "mcp":
      return count(service.tools.length, "tool");
    default:
      return service.url;
  }
}
