import { useQuery } from "@tanstack/react-query";
import { Bot, CircleCheck, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type AgentStatus, commands } from "../../bindings";
import { Badge, Button, List, ListRow, Loaded, Section } from "../../kit";
import { ChangeDialog } from "./ChangeDialog";

export function Agents() {
  // These files belong to other programs, so no change to them is announced.
  const query = useQuery({ queryKey: ["agents"], queryFn: commands.agents, refetchOnWindowFocus: true });
  const [change, setChange] = useState<{ status: AgentStatus; connects: boolean }>();
  return (
    <Section
      title="Agents on this computer"
      description="A connected agent sends its plans and questions to your inbox. It can never approve."
    >
      <Loaded query={query}>
        {(statuses) => (
          <List label="Agents on this computer">
            {statuses.map((status) => (
              <AgentRow
                key={status.agent}
                status={status}
                onChange={(connects) => setChange({ status, connects })}
              />
            ))}
          </List>
        )}
      </Loaded>
      {change && (
        <ChangeDialog
          {...change}
          onClose={() => {
            setChange(undefined);
            void query.refetch();
          }}
        />
      )}
    </Section>
  );
}

function AgentRow({ status, onChange }: { status: AgentStatus; onChange: (connects: boolean) => void }) {
  const { name, state, problem } = status;
  const button = (verb: string, connects: boolean) => (
    <Button small aria-label={`${verb} ${name}`} onClick={() => onChange(connects)}>
      {verb}
    </Button>
  );
  return (
    <ListRow icon={Bot} title={name} detail={describe(status)}>
      {state === "connected" && (
        <Badge tone="good" icon={CircleCheck}>
          Connected
        </Badge>
      )}
      {(state === "outdated" || problem) && (
        <Badge tone="caution" icon={TriangleAlert}>
          Needs attention
        </Badge>
      )}
      {state === "not_connected" && button("Connect", true)}
      {state === "outdated" && button("Repair", true)}
      {state === "connected" && status.has_hooks && button("Change", true)}
      {state !== "not_connected" && button("Disconnect", false)}
    </ListRow>
  );
}

function describe({ state, problem, is_found, holds_effects }: AgentStatus) {
  if (problem) return "Its settings cannot be read";
  if (state === "outdated") return "Its settings point to another copy of Countersign";
  if (state === "not_connected") return is_found ? "Found on this computer" : "Not found on this computer";
  return holds_effects
    ? "Changes nothing until you approve its plan"
    : "Sends plans here; its own tools are not held back";
}
