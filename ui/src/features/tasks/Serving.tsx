import { useQuery } from "@tanstack/react-query";
import { Copy, KeyRound } from "lucide-react";
import { use, useState } from "react";
import { type ClientStatus, commands, type ServerStatus } from "../../bindings";
import {
  ActionDialog,
  Button,
  Card,
  ConfirmDialog,
  Dialog,
  ErrorNotice,
  CountField,
  Field,
  Input,
  NumberScope,
  List,
  ListRow,
  Loaded,
  Row,
  Section,
  Spacer,
  Stack,
  Switch,
  TextBlock,
  toast,
  useAction,
} from "../../kit";
import { withKey } from "../identity";
import { ReadsDialog } from "./ReadsDialog";
import css from "./tasks.module.css";

export function Serving() {
  const query = useQuery({ queryKey: ["settings", "server"], queryFn: commands.serverStatus });
  return (
    <Section
      title="Countersign as an agent"
      description="Other programs on this computer can send it goals and plans over A2A. They can never approve."
    >
      <Loaded query={query}>{(status) => <Server status={status} />}</Loaded>
    </Section>
  );
}

function Server({ status: { is_on, port, address, failure, clients } }: { status: ServerStatus }) {
  const [typedPort, setTypedPort] = useState(port);
  const { numbers } = use(NumberScope);
  const [isAdding, setAdding] = useState(false);
  const turn = useAction((on: boolean) =>
    withKey(on ? "take tasks from other agents" : "stop taking tasks", () =>
      commands.setServing(on ? typedPort : null),
    ),
  );
  const next = clients.length === 0 ? "Make a token for each sender." : "Each sender needs a token.";
  return (
    <Stack>
      <Card>
        <Row gap={3}>
          <Switch
            label="Take tasks from other agents"
            hint={address ? `At ${address}. ${next}` : "While Countersign is open."}
            checked={is_on}
            onChange={(on) => numbers.allowSaving(() => {}) && turn.mutate(on)}
          />
          <Spacer />
          {!is_on && (
            <CountField
              label="Port"
              className={css.port}
              required
              least={0}
              most={65_535}
              value={typedPort}
              onChange={(next) => setTypedPort(next ?? port)}
            />
          )}
          {is_on && (
            <Button icon={KeyRound} onClick={() => setAdding(true)}>
              Make a token
            </Button>
          )}
        </Row>
      </Card>
      <ErrorNotice error={failure} />
      {clients.length > 0 && (
        <List label="Tokens">
          {clients.map((client) => (
            <ClientRow key={client.name} client={client} />
          ))}
        </List>
      )}
      {isAdding && <TokenDialog onClose={() => setAdding(false)} />}
    </Stack>
  );
}

function ClientRow({ client: { name, reads, reads_in_words } }: { client: ClientStatus }) {
  const [isGranting, setGranting] = useState(false);
  const [isAsking, setAsking] = useState(false);
  return (
    <ListRow icon={KeyRound} title={name} detail={`May read ${reads_in_words}`}>
      <Button small aria-label={`Choose what it reads: ${name}`} onClick={() => setGranting(true)}>
        Choose what it reads
      </Button>
      {isGranting && <ReadsDialog client={name} granted={reads} onClose={() => setGranting(false)} />}
      <Button small aria-label={`Revoke the token of ${name}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {isAsking && (
        <ActionDialog
          danger
          title={`Revoke the token of ${name}?`}
          description="It stops working at once, and its unfinished tasks are cancelled."
          confirm="Revoke"
          action={() => withKey("revoke this token", () => commands.removeClient(name))}
          onClose={() => setAsking(false)}
        />
      )}
    </ListRow>
  );
}

function TokenDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const make = useAction(() => withKey("make this token", () => commands.addClient(name)), { inline: true });
  const copy = useAction((token: string) => navigator.clipboard.writeText(token), {
    onSuccess: () => toast("Copied."),
  });
  const token = make.data;
  if (token) {
    const footer = (
      <>
        <Button icon={Copy} onClick={() => copy.mutate(token)}>
          Copy
        </Button>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </>
    );
    return (
      <Dialog
        size="medium"
        title={`The token of ${name}`}
        description="Copy it now. It cannot be shown again."
        footer={footer}
        onClose={onClose}
      >
        <TextBlock text={token} />
      </Dialog>
    );
  }
  return (
    <ConfirmDialog
      title="Make a token"
      description="Whoever has it can send plans to your inbox. It can read nothing until you choose what it may."
      confirm="Make the token"
      busy={make.isPending}
      disabled={!name}
      error={make.error}
      onConfirm={make.mutate}
      onClose={onClose}
    >
      <Field label="Who is it for?" hint="Its plans will show this name.">
        <Input
          autoFocus
          placeholder="billing-agent"
          value={name}
          onValue={(text) => setName(text.replaceAll(" ", "-"))}
        />
      </Field>
    </ConfirmDialog>
  );
}
