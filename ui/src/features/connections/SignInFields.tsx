import type { SignIn } from "../../bindings";
import { Checkbox, CountField } from "../../kit";
import css from "./Connections.module.css";
import { ChoiceField, TextField, WordField } from "./fields";

const BLANK: SignIn = {
  as_application: false,
  provider: "",
  client_id: "",
  scopes: "",
  tenant: "",
  authorize_url: "",
  token_url: "",
  redirect_port: null,
  without_keychain: false,
};

const PROVIDERS = [
  { value: "microsoft", label: "Microsoft 365" },
  { value: "google", label: "Google" },
  { value: "other", label: "Another" },
] as const;

const WHERE_TO_GET_A_CLIENT = {
  microsoft:
    "Your administrator makes it at entra.microsoft.com, under App registrations → New registration, with the redirect “Public client/native” to http://localhost.",
  google:
    "Your administrator makes it and its secret at console.cloud.google.com, under APIs & Services → Credentials, as an OAuth client of the type “Desktop app”.",
  other: "Register Countersign there as a native app that returns to http://127.0.0.1/callback.",
};

function providerOf({ provider }: SignIn) {
  return provider === "microsoft" || provider === "google" ? provider : "other";
}

interface Props {
  value: SignIn;
  onChange: (value: SignIn) => void;
}

/** `secret` is "Password" or "Key". */
export function WayIn({
  secret,
  value,
  onChange,
}: {
  secret: string;
  value: SignIn | null | undefined;
  onChange: (value: SignIn | null) => void;
}) {
  const ways = [
    { value: "secret", label: `A ${secret.toLowerCase()}, or nothing` },
    { value: "person", label: "Your account, in the browser" },
    { value: "application", label: "A client secret, as an application" },
  ] as const;
  return (
    <ChoiceField
      label="Signs in with"
      wide
      options={ways}
      value={!value ? "secret" : value.as_application ? "application" : "person"}
      onChange={(way) =>
        onChange(way === "secret" ? null : { ...(value ?? BLANK), as_application: way === "application" })
      }
    />
  );
}

export function ProviderFields({ value, onChange }: Props) {
  const provider = providerOf(value);
  return (
    <>
      <ChoiceField
        label="Sign-in provider"
        wide={provider !== "other"}
        options={PROVIDERS}
        value={provider}
        onChange={(next) => onChange({ ...value, provider: next === "other" ? "" : next })}
      />
      {provider === "other" && (
        <WordField
          label="The provider's address"
          placeholder="https://login.example.com"
          value={value.provider}
          onValue={(address) => onChange({ ...value, provider: address })}
        />
      )}
      <TextField
        label="Permissions to ask for"
        hint="The service's manual calls them scopes."
        wide
        value={value.scopes}
        onValue={(scopes) => onChange({ ...value, scopes })}
      />
    </>
  );
}

export function ClientField({ value, onChange }: Props) {
  return (
    <WordField
      label="Client id"
      hint={WHERE_TO_GET_A_CLIENT[providerOf(value)]}
      wide
      value={value.client_id}
      onValue={(client_id) => onChange({ ...value, client_id })}
    />
  );
}

export function RareSignInFields({ value, onChange }: Props) {
  const word = (key: "tenant" | "authorize_url" | "token_url", label: string, placeholder: string) => (
    <WordField
      label={label}
      placeholder={placeholder}
      value={value[key]}
      onValue={(text) => onChange({ ...value, [key]: text })}
    />
  );
  return (
    <>
      {providerOf(value) === "microsoft" && word("tenant", "Your organisation's domain", "example.com")}
      {providerOf(value) === "other" && (
        <>
          {word("authorize_url", "Address for signing in", "As the provider says")}
          {word("token_url", "Address for tokens", "As the provider says")}
          <CountField
            label="Port that the browser returns to"
            placeholder="Any"
            most={65_535}
            value={value.redirect_port}
            onChange={(redirect_port) => onChange({ ...value, redirect_port })}
          />
        </>
      )}
      {!value.as_application && (
        <div className={css.wide}>
          <Checkbox
            label="Keep the sign-in in the data folder"
            hint="For a computer without a keychain."
            checked={value.without_keychain}
            onChange={(without_keychain) => onChange({ ...value, without_keychain })}
          />
        </div>
      )}
    </>
  );
}
