import { PlugZap } from "lucide-react";
import { Fragment, useState } from "react";
import {
  commands,
  type Connection,
  type ConnectionKind,
  type ConnectionSetting,
  type KindToAdd,
  type Service,
} from "../../bindings";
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
import { makesPayments, toolsOf } from "./kinds";
import { PluginTools } from "./PluginTools";
import { SecretField } from "./SecretField";
import { SettingField } from "./SettingField";
import { holds, valueOf, withValue } from "./settings";

interface Props {
  of: KindToAdd;
  /** Without a name, it is new. */
  initial: Connection;
  taken: string[];
  onClose: () => void;
}

const HOUR = 3_600_000;

/** The settings that decide which tools a connection brings. */
function toolSource({ fields }: ConnectionKind, service: Service) {
  const deciding = fields.filter((it) => it.input.type !== "tools" && !it.goes_with_secret);
  return JSON.stringify(deciding.map(({ key }) => valueOf(service, key)));
}

export function ConnectionDialog({ of: { kind, runs_program }, initial, taken, onClose }: Props) {
  const [draft, setDraft] = useState(initial);
  const [typedSecret, setTypedSecret] = useState("");
  const [isUnitAsked, setUnitAsked] = useState(false);
  const isNew = !initial.name;
  const [listedFor, setListedFor] = useState(isNew ? null : toolSource(kind, initial.service));
  const { service } = draft;
  const tools = toolsOf(service);
  const hasSavedSecret = !isNew && initial.secret?.from === "keychain";
  const hasNoSecret = draft.secret?.from === "keychain" && !typedSecret && !hasSavedSecret;
  const connection = hasNoSecret ? { ...draft, secret: null } : draft;

  const test = useAction(
    (tried: Connection) => {
      const run = () => commands.testConnection(tried, typedSecret || null);
      return runs_program ? withKey("run this plug-in's command", run) : run();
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
      onSuccess(tested) {
        if (!tools) return;
        setDraft({ ...draft, service: withValue(kind, service, "tools", tested.tools) });
        setListedFor(toolSource(kind, service));
      },
    });
  };
  const mustList = tools !== undefined && listedFor !== toolSource(kind, service);
  const isTaken = isNew && taken.includes(draft.name);
  const submit = () => {
    if (mustList) runTest();
    else if (makesPayments(service) && !draft.amounts) setUnitAsked(true);
    else if (!isTaken) save.mutate();
  };
  const amounts = (makesPayments(service) || draft.amounts) && (
    <AmountFields connection={draft} isAsked={isUnitAsked} onChange={edit} />
  );
  const set = (key: string, value: unknown) => edit({ service: withValue(kind, service, key, value) });
  const input = (setting: ConnectionSetting) => {
    switch (setting.input.type) {
      case "secret":
        return (
          <SecretField
            label={setting.label}
            source={draft.secret}
            typed={typedSecret}
            isSaved={hasSavedSecret}
            onChange={(secret, typed) => {
              setTypedSecret(typed);
              edit({ secret });
            }}
          />
        );
      case "key_lifetime":
        return (
          <CountField
            label={setting.label}
            hint={setting.hint ?? undefined}
            placeholder={setting.examples[0]?.[1]}
            most={87_600}
            value={draft.key_lifetime ? draft.key_lifetime / HOUR : null}
            onChange={(hours) => edit({ key_lifetime: hours && hours * HOUR })}
          />
        );
      default:
        return (
          <SettingField setting={setting} service={service} onValue={(value) => set(setting.key, value)} />
        );
    }
  };
  const fields = (areRare: boolean) =>
    kind.fields
      .filter((it) => it.is_rare === areRare && holds(service, it.only_if))
      .filter((it) => connection.secret || !it.goes_with_secret)
      .map((setting) => (
        <Fragment key={setting.key || setting.label}>
          {input(setting)}
          {setting.input.type === "class" && amounts}
        </Fragment>
      ));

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
            placeholder={kind.example_name}
            error={isTaken && "There is already a connection with this name."}
            autoFocus
            value={draft.name}
            onValue={(name) => edit({ name: name.trimStart().replace(/\s/g, "-") })}
          />
        )}
        {fields(false)}
        <div className={css.wide}>
          <Disclosure label="More settings">
            <div className={css.grid}>
              {fields(true)}
              <CountField
                label="Most calls in a minute"
                placeholder="The tool's own limit"
                most={1_000_000}
                value={draft.max_calls_per_minute}
                onChange={(limit) => edit({ max_calls_per_minute: limit })}
              />
            </div>
          </Disclosure>
        </div>
        {tools && <PluginTools tools={tools} isListed={!mustList} onChange={(next) => set("tools", next)} />}
        {tools && amounts}
      </div>
    </Dialog>
  );
}
