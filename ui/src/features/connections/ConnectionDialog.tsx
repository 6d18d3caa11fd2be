import { PlugZap } from "lucide-react";
import { Fragment, useState } from "react";
import {
  commands,
  type Connection,
  type ConnectionKind,
  type ConnectionSetting,
  type KindToAdd,
  type SignIn,
} from "../../bindings";
import {
  Button,
  CountField,
  Dialog,
  Disclosure,
  ErrorNotice,
  isDeskError,
  Notice,
  reveal,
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
import { useSignIn } from "./signIn";
import { ClientField, ProviderFields, RareSignInFields, WayIn } from "./SignInFields";

interface Props {
  of: KindToAdd;
  /** Without a name, it is new. */
  initial: Connection;
  taken: string[];
  onClose: () => void;
}

const HOUR = 3_600_000;

/** The settings that decide which tools a connection brings, and where its sign-in holds. */
function whatIsTested({ fields }: ConnectionKind, { name, service, sign_in }: Connection) {
  const deciding = fields.filter(
    (it) => !["tools", "tick", "class"].includes(it.input.type) && !it.goes_with_secret,
  );
  return JSON.stringify([deciding.map(({ key }) => valueOf(service, key)), sign_in && [name, sign_in]]);
}

export function ConnectionDialog({ of: { kind, runs_program, is_preset }, initial, taken, onClose }: Props) {
  const [draft, setDraft] = useState(initial);
  const [typedSecret, setTypedSecret] = useState("");
  const [isUnitAsked, setUnitAsked] = useState(false);
  const isNew = !initial.name;
  const [tested, setTested] = useState(isNew ? null : whatIsTested(kind, initial));
  const { signIn, notice } = useSignIn();
  const { service, sign_in } = draft;
  const tools = toolsOf(service);
  const hasSavedSecret = !isNew && initial.secret?.from === "keychain";
  const hasNoSecret = draft.secret?.from === "keychain" && !typedSecret && !hasSavedSecret;
  const connection = hasNoSecret ? { ...draft, secret: null } : draft;

  const test = useAction(
    async (signsInAnew: boolean) => {
      const [tried, secret] = [await commands.completeConnection(connection), typedSecret || null];
      const run = () => commands.testConnection(tried, secret);
      const signedIn = () => signIn(tried, secret).then(run);
      const signInIfNeeded = (error: unknown) => {
        if (isDeskError(error) && error.code === "signed_out" && !sign_in?.as_application) return signedIn();
        throw error;
      };
      const found = await (runs_program
        ? withKey("run this plug-in's command", run)
        : signsInAnew
          ? signedIn()
          : run().catch(signInIfNeeded));
      return { tried, found };
    },
    { inline: true },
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
  const runTest = (signsInAnew = false) => {
    save.reset();
    test.mutate(signsInAnew, {
      onSuccess({ tried, found }) {
        const listed = tools ? withValue(kind, tried.service, "tools", found.tools) : tried.service;
        setDraft({ ...tried, service: listed, secret: draft.secret });
        setTested(whatIsTested(kind, tried));
      },
    });
  };
  const mustTest = Boolean(tools ?? sign_in) && tested !== whatIsTested(kind, draft);
  const isPersonal = sign_in && !sign_in.as_application;
  const isTaken = isNew && taken.includes(draft.name);
  const submit = () => {
    if (mustTest) runTest();
    else if (makesPayments(service) && !draft.amounts) setUnitAsked(true);
    else if (!isTaken) save.mutate();
  };
  const amounts = (makesPayments(service) || draft.amounts) && (
    <AmountFields connection={draft} isAsked={isUnitAsked} onChange={edit} />
  );
  const set = (key: string, value: unknown) => edit({ service: withValue(kind, service, key, value) });
  const secretField = (label: string) => (
    <SecretField
      label={label}
      source={draft.secret}
      typed={typedSecret}
      isSaved={hasSavedSecret}
      onChange={(secret, typed) => {
        setTypedSecret(typed);
        edit({ secret });
      }}
    />
  );
  /** A hosted app names its own provider and gives out a client, and a preset knows all but the client. */
  const signInFields = (areRare: boolean) => {
    if (!sign_in) return null;
    const own = { value: sign_in, onChange: (next: SignIn) => edit({ sign_in: next }) };
    const isFoundOut = service.kind === "hosted-mcp" && !sign_in.as_application;
    const needsSecret = sign_in.as_application || sign_in.provider === "google";
    return (
      <>
        {areRare === (isFoundOut || is_preset) && <ProviderFields {...own} />}
        {areRare === isFoundOut && <ClientField {...own} />}
        {areRare !== needsSecret && secretField("Client secret")}
        {areRare && <RareSignInFields {...own} />}
      </>
    );
  };
  const input = (setting: ConnectionSetting) => {
    switch (setting.input.type) {
      case "secret":
        return (
          <>
            {kind.signs_in && !is_preset && (
              <WayIn secret={setting.label} value={sign_in} onChange={(next) => edit({ sign_in: next })} />
            )}
            {sign_in ? signInFields(false) : secretField(setting.label)}
          </>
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
      .filter((it) => (sign_in ? !it.key.startsWith("auth.") : true))
      .filter((it) => (connection.secret && !sign_in) || !it.goes_with_secret)
      .map((setting) => (
        <Fragment key={setting.key || setting.label}>
          {input(setting)}
          {setting.input.type === "class" && amounts}
        </Fragment>
      ));

  const footer = (
    <Stack className={css.footer}>
      <ErrorNotice error={save.error ?? test.error} />
      {notice}
      {test.data && !save.error && (
        <Notice tone={test.data.found.is_doubtful ? "caution" : "good"}>
          {reveal(test.data.found.message)}
        </Notice>
      )}
      <div className={css.buttons}>
        <Button
          type={mustTest ? "submit" : "button"}
          variant={mustTest ? "primary" : "secondary"}
          icon={PlugZap}
          saves
          busy={test.isPending}
          onClick={mustTest ? undefined : () => runTest()}
        >
          {mustTest && isPersonal ? "Sign in and test" : "Test"}
        </Button>
        {isPersonal && !mustTest && !test.isPending && (
          <Button onClick={() => runTest(true)}>Sign in again</Button>
        )}
        <Spacer />
        <Button onClick={onClose}>Cancel</Button>
        <Button
          type="submit"
          variant={mustTest ? "secondary" : "primary"}
          busy={save.isPending}
          disabled={mustTest || isTaken}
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
              {signInFields(true)}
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
        {tools && (
          <PluginTools
            title={kind.fields.find((it) => it.input.type === "tools")?.label ?? ""}
            tools={tools}
            isListed={!mustTest}
            onChange={(next) => set("tools", next)}
          />
        )}
        {tools && amounts}
      </div>
    </Dialog>
  );
}
