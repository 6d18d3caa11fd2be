import { useQuery } from "@tanstack/react-query";
import { CircleHelp, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import {
  commands,
  type Connection,
  type ConnectionTopic,
  type KindToAdd,
  type Service,
} from "../../bindings";
import { ActionDialog, Badge, IconButton, List, ListRow, Loaded, Section, Stack, toast } from "../../kit";
import { withKey } from "../identity";
import { ConnectionDialog } from "./ConnectionDialog";
import { CHANGES, ICONS, makesPayments, summary, toolsOf, useKinds } from "./kinds";

const TOPICS: Record<ConnectionTopic, string> = {
  messages: "Email and chat",
  services: "Payments, shops and other services",
  databases: "Databases",
  models: "Language models",
};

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
                  const of = kinds.find(({ kind, is_preset }) => kind.name === service.kind && !is_preset);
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
            title="What do you want to connect?"
            description="A plan names a connection, and never sees its password or key."
          >
            <Stack gap={4}>
              {Object.entries(TOPICS).map(([topic, heading]) => (
                <Stack key={topic} gap={2}>
                  <h3>{heading}</h3>
                  <List label={heading}>
                    {kinds
                      .filter(({ kind }) => kind.topic === topic)
                      .map((of) => (
                        <ListRow
                          key={of.kind.label}
                          icon={ICONS[of.kind.icon]}
                          title={of.kind.label}
                          detail={of.kind.purpose}
                          onOpen={() => setEditing({ of, initial: of.blank })}
                        >
                          <Plus />
                        </ListRow>
                      ))}
                  </List>
                </Stack>
              ))}
            </Stack>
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
      description="Plans that use it can no longer run. Its sign-in, and any password or key in the keychain, are deleted too."
      confirm="Remove"
      danger
      action={remove}
      onClose={onClose}
    />
  );
}
