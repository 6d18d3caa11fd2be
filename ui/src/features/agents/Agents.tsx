import { useQuery } from "@tanstack/react-query";
import { Bot, CircleCheck, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type AgentStatus, commands } from "../../bindings";
import { Badge, Button, List, ListRow, Loaded, Notice, Section, Stack } from "../../kit";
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
          <Stack>
            <List label="Agents on this computer">
              {statuses.map((status) => (
                <AgentRow
                  key={status.agent}
                  status={status}
                  onChange={(connects) => setChange({ status, connects })}
                />
              ))}
            </List>
            {statuses.map(
              ({ agent, state, not_held }) =>
                state === "connected" &&
                not_held && (
                  <Notice key={agent} tone="caution" title={not_held.message}>
                    {not_held.hint}
                  </Notice>
                ),
            )}
          </Stack>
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
  const { name, state, problem, not_held } = status;
  const button = (verb: string, connects: boolean) => (
    <Button small aria-label={`${verb} ${name}`} onClick={() => onChange(connects)}>
      {verb}
    </Button>
  );
  return (
    <ListRow icon={Bot} title={name} detail={describe(status)}>
      {state === "connected" && !not_held && (
        <Badge tone="good" icon={CircleCheck}>
          Connected
        </Badge>
      )}
      {(state === "outdated" || problem || not_held) && (
        <Badge tone="caution" icon={TriangleAlert}>
          {not_held ? "Not held" : "Needs attention"}
        </Badge>
      )}
      {state === "not_connected" && button("Connect", true)}
      {state === "outdated" && button("Repair", true)}
      {state === "connected" && status.has_hooks && button("Change", true)}
      {state !== "not_connected" && button("Disconnect", false)}
    </ListRow>
  );
}

function describe({ state, problem, is_found, holds_effects, not_held }: AgentStatus) {
  if (problem) return "Its settings cannot be read";
  if (state === "outdated") return "Its settings for Countersign are out of date";
  if (not_held) return "It can act without your approval";
  if (state === "not_connected") return is_found ? "Found on this computer" : "Not found on this computer";
  return holds_effects
    ? "Changes nothing until you approve its plan"
    : "Sends plans here; its own tools are not held back";
}
