import { useQuery } from "@tanstack/react-query";
import { CircleHelp, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type Connection, type Service } from "../../bindings";
import { ActionDialog, Badge, IconButton, List, ListRow, Loaded, Section, Stack, toast } from "../../kit";
import { withKey } from "../identity";
import { ConnectionDialog } from "./ConnectionDialog";
import { blankConnection, CHANGES, KINDS, makesPayments, summary } from "./kinds";

export function Connections() {
  const query = useQuery({ queryKey: ["settings", "connections"], queryFn: () => commands.connections() });
  const [editing, setEditing] = useState<Connection>();
  const [removing, setRemoving] = useState<string>();
  return (
    <Loaded query={query}>
      {(connections) => (
        <Stack gap={6}>
          {connections.length > 0 && (
            <Section title="Connections">
              <List label="Connections">
                {connections.map((connection) => {
                  const { name, service } = connection;
                  const { icon, label } = KINDS[service.kind];
                  return (
                    <ListRow
                      key={name}
                      icon={icon}
                      title={name}
                      detail={`${label} · ${summary(service)}`}
                      onOpen={() => setEditing(connection)}
                    >
                      {makesPayments(service) && !connection.amounts && (
                        <Badge icon={CircleHelp}>Whole amounts or cents?</Badge>
                      )}
                      <ClassBadge service={service} />
                      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(name)} />
                    </ListRow>
                  );
                })}
              </List>
            </Section>
          )}
          <Section
            title="Add a connection"
            description="A plan names a connection, and never sees its password or key."
          >
            <List label="Kinds of connection">
              {Object.values(KINDS).map((kind) => (
                <ListRow
                  key={kind.label}
                  icon={kind.icon}
                  title={kind.label}
                  detail={kind.purpose}
                  onOpen={() => setEditing(blankConnection(kind))}
                >
                  <Plus />
                </ListRow>
              ))}
            </List>
          </Section>
          {editing && (
            <ConnectionDialog
              initial={editing}
              taken={connections.map(({ name }) => name)}
              onClose={() => setEditing(undefined)}
            />
          )}
          {removing && <RemoveDialog name={removing} onClose={() => setRemoving(undefined)} />}
        </Stack>
      )}
    </Loaded>
  );
}

function ClassBadge({ service }: { service: Service }) {
  if ("effect" in service)
    return <Badge>{CHANGES.find(({ value }) => value === service.effect)?.label}</Badge>;
  const open = service.kind === "mcp" ? service.tools.filter(({ effect }) => !effect).length : 0;
  return open > 0 && <Badge icon={CircleHelp}>{open} not classed</Badge>;
}

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const remove = () =>
    withKey("remove this connection", () => commands.removeConnection(name)).then(() =>
      toast(`Removed ${name}`),
    );
  return (
    <ActionDialog
      title={`Remove ${name}?`}
      description="Plans that use it can no longer run. If its password or key is in the keychain, that is deleted too."
      confirm="Remove"
      danger
      action={remove}
      onClose={onClose}
    />
  );
}
