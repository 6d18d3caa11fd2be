import { useQuery } from "@tanstack/react-query";
import { CircleHelp, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type Connection, type KindToAdd, type Service } from "../../bindings";
import { ActionDialog, Badge, IconButton, List, ListRow, Loaded, Section, Stack, toast } from "../../kit";
import { withKey } from "../identity";
import { ConnectionDialog } from "./ConnectionDialog";
import { blankConnection, CHANGES, ICONS, makesPayments, summary, toolsOf, useKinds } from "./kinds";

export function Connections() {
  return <Loaded query={useKinds()}>{(kinds) => <ConnectionLists kinds={kinds} />}</Loaded>;
}

function ConnectionLists({ kinds }: { kinds: KindToAdd[] }) {
  const query = useQuery({ queryKey: ["settings", "connections"], queryFn: () => commands.connections() });
  const [editing, setEditing] = useState<{ of: KindToAdd; initial: Connection }>();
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
                  const of = kinds.find(({ kind }) => kind.name === service.kind);
                  return (
                    of && (
                      <ListRow
                        key={name}
                        icon={ICONS[of.kind.icon]}
                        title={name}
                        detail={`${of.kind.label} · ${summary(of.kind, service)}`}
                        onOpen={() => setEditing({ of, initial: connection })}
                      >
                        {makesPayments(service) && !connection.amounts && (
                          <Badge icon={CircleHelp}>Whole amounts or cents?</Badge>
                        )}
                        <ClassBadge service={service} />
                        <IconButton
                          icon={Trash2}
                          label={`Remove ${name}`}
                          onClick={() => setRemoving(name)}
                        />
                      </ListRow>
                    )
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
              {kinds.map((of) => (
                <ListRow
                  key={of.kind.name}
                  icon={ICONS[of.kind.icon]}
                  title={of.kind.label}
                  detail={of.kind.purpose}
                  onOpen={() => setEditing({ of, initial: blankConnection(of) })}
                >
                  <Plus />
                </ListRow>
              ))}
            </List>
          </Section>
          {editing && (
            <ConnectionDialog
              {...editing}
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
  const open = toolsOf(service)?.filter(({ effect }) => !effect).length ?? 0;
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
