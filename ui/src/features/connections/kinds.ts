import { useQuery } from "@tanstack/react-query";
import {
  Database,
  Globe,
  HardDrive,
  type LucideIcon,
  Mail,
  MessageSquare,
  Plug,
  Puzzle,
  Sparkles,
  Workflow,
} from "lucide-react";
import {
  commands,
  type ConnectionIcon,
  type ConnectionKind,
  type Effect,
  type McpTool,
  type SecretSource,
  type Service,
} from "../../bindings";
import { count } from "../../kit";
import { valueOf } from "./settings";

/** Every kind of connection, as the backend describes it. */
export function useKinds() {
  return useQuery({ queryKey: ["connection kinds"], queryFn: commands.connectionKinds, staleTime: Infinity });
}

export function useConnections() {
  return useQuery({ queryKey: ["settings", "connections"], queryFn: commands.connections });
}

export const ICONS: Record<ConnectionIcon, LucideIcon> = {
  plug: Plug,
  mail: Mail,
  chat: MessageSquare,
  globe: Globe,
  database: Database,
  disk: HardDrive,
  sparkles: Sparkles,
  puzzle: Puzzle,
  workflow: Workflow,
};

/** The backend names the entry when it saves. */
export const IN_KEYCHAIN: SecretSource = { from: "keychain", entry: "" };

export const CHANGES: { value: Effect; label: string }[] = [
  { value: "write", label: "Changes data" },
  { value: "send", label: "Sends data or messages" },
  { value: "delete", label: "Deletes data" },
  { value: "commitment", label: "Makes commitments" },
  { value: "payment", label: "Makes payments" },
  { value: "permission", label: "Changes permissions" },
  { value: "deploy", label: "Deploys" },
];

/** Its own tools, for the kinds that bring any. */
export function toolsOf(service: Service): McpTool[] | undefined {
  return "tools" in service ? service.tools : undefined;
}

export function makesPayments(service: Service) {
  const classed = toolsOf(service) ?? [service];
  return classed.some((it) => "effect" in it && it.effect === "payment");
}

/** What tells a connection from others of its kind. */
export function summary(kind: ConnectionKind, service: Service) {
  return kind.summary.replace(/\{([\w.]+)\}/g, (_, key: string) =>
    key === "tools" ? count(toolsOf(service)?.length ?? 0, "tool") : String(valueOf(service, key)),
  );
}
