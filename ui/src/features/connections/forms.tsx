import type { ReactNode } from "react";
import type { Service } from "../../bindings";
import {
  ChoiceField,
  ClassField,
  FileField,
  PortField,
  PriceField,
  TextField,
  TickField,
  WordField,
} from "./fields";
import type { ServiceOf } from "./kinds";
import { PluginCommand, PluginVariables } from "./Plugin";

export interface FormProps<S = Service> {
  service: S;
  onChange: (service: S) => void;
  /** The fields for the password or key, for the form to place. */
  secret?: ReactNode;
  /** The fields about money, which follow the class. */
  amounts?: ReactNode;
}

/** Gives an input the value of one setting, and the way to change it. */
function binder<S>({ service, onChange }: FormProps<S>) {
  const set =
    <K extends keyof S>(key: K) =>
    (value: S[K]) =>
      onChange({ ...service, [key]: value });
  return {
    input: <K extends keyof S>(key: K) => ({ value: service[key], onValue: set(key) }),
    choice: <K extends keyof S>(key: K) => ({ value: service[key], onChange: set(key) }),
    tick: <K extends keyof S>(key: K) => ({ checked: service[key], onChange: set(key) }),
  };
}

export function ServiceFields({ service, ...rest }: FormProps) {
  switch (service.kind) {
    case "email":
      return <EmailFields service={service} {...rest} />;
    case "http":
      return <HttpFields service={service} {...rest} />;
    case "postgres":
      return <PostgresFields service={service} {...rest} />;
    case "sqlite":
      return <SqliteFields service={service} {...rest} />;
    case "model":
      return <ModelFields service={service} {...rest} />;
    case "mcp":
      return <PluginCommand service={service} {...rest} />;
    case "temporal":
      return <TemporalFields service={service} {...rest} />;
  }
}

/** The settings that few people need. */
export function MoreFields({ service, onChange }: FormProps) {
  if (service.kind === "http") return <AuthFields service={service} onChange={onChange} />;
  if (service.kind === "mcp") return <PluginVariables service={service} onChange={onChange} />;
  return (
    "certificate" in service && (
      <FileField
        label="Certificate to trust"
        hint="Only if your organisation signs its own servers."
        wide
        value={service.certificate ?? ""}
        onValue={(path) => onChange({ ...service, certificate: path || null })}
      />
    )
  );
}

const SECURITIES = [
  { value: "starttls", label: "STARTTLS (usually port 587)" },
  { value: "tls", label: "TLS (usually port 465)" },
  { value: "none", label: "None" },
] as const;

function EmailFields(props: FormProps<ServiceOf<"email">>) {
  const { input, choice } = binder(props);
  return (
    <>
      <TextField label="Send as" wide placeholder="Billing <billing@example.com>" {...input("from")} />
      <WordField label="Server" placeholder="smtp.example.com" {...input("host")} />
      <PortField {...input("port")} />
      <ChoiceField label="Encryption" options={SECURITIES} {...choice("security")} />
      <WordField label="User name" {...input("user")} />
      {props.secret}
    </>
  );
}

function HttpFields(props: FormProps<ServiceOf<"http">>) {
  const { input, choice, tick } = binder(props);
  return (
    <>
      <WordField label="Address" wide placeholder="https://api.example.com/v1" {...input("url")} />
      {props.secret}
      <ClassField {...choice("effect")} />
      {props.amounts}
      <TickField
        label="Let plans fetch from it without approval"
        hint="Only if fetching changes nothing there, and it may see your data."
        {...tick("get_is_read")}
      />
      <TickField
        label="It ignores a request that it has had before"
        hint="Only if its manual says that it honours “Idempotency-Key”. Retrying is then safe."
        {...tick("honours_idempotency_key")}
      />
    </>
  );
}

const AUTH_CHOICES = [
  { value: "bearer", label: "A bearer token" },
  { value: "header", label: "A header of its own" },
  { value: "basic", label: "A user's password" },
] as const;
const BLANK_AUTH = {
  bearer: { as: "bearer" },
  header: { as: "header", name: "" },
  basic: { as: "basic", user: "" },
} as const;

function AuthFields(props: FormProps<ServiceOf<"http">>) {
  const { value: auth, onValue: set } = binder(props).input("auth");
  return (
    <>
      <ChoiceField
        label="Send the key as"
        options={AUTH_CHOICES}
        value={auth.as}
        onChange={(as) => set(BLANK_AUTH[as])}
      />
      {auth.as === "header" && (
        <WordField
          label="Header"
          placeholder="X-Api-Key"
          value={auth.name}
          onValue={(name) => set({ ...auth, name })}
        />
      )}
      {auth.as === "basic" && (
        <WordField label="User name" value={auth.user} onValue={(user) => set({ ...auth, user })} />
      )}
    </>
  );
}

function PostgresFields(props: FormProps<ServiceOf<"postgres">>) {
  const { input, choice, tick } = binder(props);
  return (
    <>
      <WordField label="Server" placeholder="db.example.com" {...input("host")} />
      <PortField {...input("port")} />
      <TextField label="Database" {...input("database")} />
      <WordField label="User name" {...input("user")} />
      {props.secret}
      <ClassField {...choice("effect")} />
      {props.amounts}
      <TickField label="Encrypt the connection" {...tick("encrypted")} />
    </>
  );
}

function SqliteFields(props: FormProps<ServiceOf<"sqlite">>) {
  const { input, choice } = binder(props);
  return (
    <>
      <FileField label="Database file" wide {...input("path")} />
      <ClassField {...choice("effect")} />
      {props.amounts}
    </>
  );
}

const APIS = [
  { value: "openai", label: "OpenAI, Ollama, llama.cpp or compatible" },
  { value: "anthropic", label: "Anthropic" },
] as const;
const EXAMPLE_ADDRESSES = { openai: "http://localhost:11434/v1", anthropic: "https://api.anthropic.com" };

function ModelFields(props: FormProps<ServiceOf<"model">>) {
  const { input, choice, tick } = binder(props);
  return (
    <>
      <ChoiceField label="Provider" wide options={APIS} {...choice("api")} />
      <WordField label="Address" placeholder={EXAMPLE_ADDRESSES[props.service.api]} {...input("url")} />
      <WordField label="Model" {...input("model")} />
      {props.secret}
      <PriceField label="Price of a million tokens read" {...input("input_price")} />
      <PriceField label="Price of a million tokens written" {...input("output_price")} />
      <TickField
        label="Let plans ask it without approval"
        hint="Only if it may see your data, as a model on this computer may."
        {...tick("is_read")}
      />
    </>
  );
}

function TemporalFields(props: FormProps<ServiceOf<"temporal">>) {
  const { input, choice } = binder(props);
  return (
    <>
      <WordField label="Address of its HTTP API" wide placeholder="http://localhost:7243" {...input("url")} />
      <WordField label="Namespace" {...input("namespace")} />
      <WordField label="Task queue" {...input("task_queue")} />
      {props.secret}
      <ClassField {...choice("effect")} />
      {props.amounts}
    </>
  );
}
