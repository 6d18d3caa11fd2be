import { PlugZap } from "lucide-react";
import { useState } from "react";
import { commands, type Connection, type Service } from "../../bindings";
import {
  Button,
  CountField,
  Dialog,
  Disclosure,
  ErrorNotice,
  Notice,
  Spacer,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { withKey } from "../identity";
import { AmountFields } from "./AmountFields";
import css from "./Connections.module.css";
import { TextField } from "./fields";
import { MoreFields, ServiceFields } from "./forms";
import { KINDS, makesPayments } from "./kinds";
import { PluginKeyName, PluginTools } from "./Plugin";
import { SecretField } from "./SecretField";

interface Props {
  /** Without a name, it is new. */
  initial: Connection;
  taken: string[];
  onClose: () => void;
}

const HOUR = 3_600_000;

const startedBy = (service: Service) =>
  JSON.stringify(service.kind === "mcp" && [service.command, service.variables]);

export function ConnectionDialog({ initial, taken, onClose }: Props) {
  const [draft, setDraft] = useState(initial);
  const [typedSecret, setTypedSecret] = useState("");
  const [isUnitAsked, setUnitAsked] = useState(false);
  const isNew = !initial.name;
  const [listedFor, setListedFor] = useState(isNew ? null : startedBy(initial.service));
  const { service } = draft;
  const kind = KINDS[service.kind];
  const hasSavedSecret = !isNew && initial.secret?.from === "keychain";
  const hasNoSecret = draft.secret?.from === "keychain" && !typedSecret && !hasSavedSecret;
  const connection = hasNoSecret ? { ...draft, secret: null } : draft;

  const test = useAction(
    (tried: Connection) => {
      const run = () => commands.testConnection(tried, typedSecret || null);
      return tried.service.kind === "mcp" ? withKey("run this plug-in's command", run) : run();
    },
    {
      inline: true,
    },
  );
  const save = useAction(
    () => withKey("save this connection", () => commands.saveConnection(connection, typedSecret || null)),
    {
      inline: true,
      onSuccess() {
        toast(`Saved ${draft.name}`);
        onClose();
      },
    },
  );

  // An answer is about the settings that were sent, so any edit puts it away.
  const edit = (change: Partial<Connection>) => {
    setDraft({ ...draft, ...change });
    test.reset();
    save.reset();
  };
  const runTest = () => {
    save.reset();
    test.mutate(connection, {
      onSuccess({ tools }) {
        if (service.kind !== "mcp") return;
        setDraft({ ...draft, service: { ...service, tools } });
        setListedFor(startedBy(service));
      },
    });
  };
  const mustList = service.kind === "mcp" && listedFor !== startedBy(service);
  const isTaken = isNew && taken.includes(draft.name);
  const submit = () => {
    if (mustList) runTest();
    else if (makesPayments(service) && !draft.amounts) setUnitAsked(true);
    else if (!isTaken) save.mutate();
  };
  const amounts = (makesPayments(service) || draft.amounts) && (
    <AmountFields connection={draft} isAsked={isUnitAsked} onChange={edit} />
  );
  const remembersRequests =
    service.kind === "temporal" || (service.kind === "http" && service.honours_idempotency_key);
  const form = { service, onChange: (next: Service) => edit({ service: next }) };

  const footer = (
    <Stack className={css.footer}>
      <ErrorNotice error={save.error ?? test.error} />
      {test.data && !save.error && <Notice tone="good">{test.data.message}</Notice>}
      <div className={css.buttons}>
        <Button
          type={mustList ? "submit" : "button"}
          variant={mustList ? "primary" : "secondary"}
          icon={PlugZap}
          saves
          busy={test.isPending}
          onClick={mustList ? undefined : runTest}
        >
          Test
        </Button>
        <Spacer />
        <Button onClick={onClose}>Cancel</Button>
        <Button
          type="submit"
          variant={mustList ? "secondary" : "primary"}
          busy={save.isPending}
          disabled={mustList || isTaken}
        >
          Sign and save
        </Button>
      </div>
    </Stack>
  );
  return (
    <Dialog
      title={isNew ? kind.label : initial.name}
      description={
        isNew ? `${kind.purpose}.` : "If you change a setting, plans that use it must be approved again."
      }
      size="medium"
      footer={footer}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className={css.grid}>
        {isNew && (
          <TextField
            label="Name"
            wide
            placeholder={kind.exampleName}
            error={isTaken && "There is already a connection with this name."}
            autoFocus
            value={draft.name}
            onValue={(name) => edit({ name: name.trimStart().replace(/\s/g, "-") })}
          />
        )}
        <ServiceFields
          {...form}
          amounts={amounts}
          secret={
            kind.secret && (
              <SecretField
                label={kind.secret}
                source={draft.secret}
                typed={typedSecret}
                isSaved={hasSavedSecret}
                onChange={(secret, typed) => {
                  setTypedSecret(typed);
                  edit({ secret });
                }}
              />
            )
          }
        />
        {service.kind === "mcp" && connection.secret && (
          <PluginKeyName service={service} onChange={form.onChange} />
        )}
        <div className={css.wide}>
          <Disclosure label="More settings">
            <div className={css.grid}>
              <MoreFields {...form} />
              <CountField
                label="Most calls in a minute"
                placeholder="The tool's own limit"
                most={1_000_000}
                value={draft.max_calls_per_minute}
                onChange={(limit) => edit({ max_calls_per_minute: limit })}
              />
              {remembersRequests && (
                <CountField
                  label="Hours that it remembers a request"
                  hint="After that, you are asked before one is sent again."
                  placeholder="24"
                  most={87_600}
                  value={draft.key_lifetime ? draft.key_lifetime / HOUR : null}
                  onChange={(hours) => edit({ key_lifetime: hours && hours * HOUR })}
                />
              )}
            </div>
          </Disclosure>
        </div>
        {service.kind === "mcp" && (
          <PluginTools service={service} isListed={!mustList} onChange={form.onChange} />
        )}
        {service.kind === "mcp" && amounts}
      </div>
    </Dialog>
  );
}
