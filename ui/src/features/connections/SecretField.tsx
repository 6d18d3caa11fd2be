import type { SecretSource } from "../../bindings";
import { ChoiceField, FileField, TextField, WordField } from "./fields";
import { IN_KEYCHAIN } from "./kinds";

const PLACES = [
  { value: "keychain", label: "This computer's keychain" },
  { value: "variable", label: "An environment variable" },
  { value: "file", label: "A file" },
  { value: "none", label: "None is needed" },
] as const;

const BLANK = {
  keychain: IN_KEYCHAIN,
  variable: { from: "variable", name: "" },
  file: { from: "file", path: "" },
  none: null,
} as const;

interface Props {
  /** "Password" or "Key". */
  label: string;
  source: SecretSource | null;
  typed: string;
  /** The keychain has one already, which is never shown. */
  isSaved: boolean;
  onChange: (source: SecretSource | null, typed: string) => void;
}

export function SecretField({ label, source, typed, isSaved, onChange }: Props) {
  return (
    <>
      <ChoiceField
        label={`${label} kept in`}
        wide={!source}
        options={PLACES}
        value={source?.from ?? "none"}
        onChange={(place) => onChange(BLANK[place], "")}
      />
      {source?.from === "keychain" && (
        <TextField
          label={label}
          type="password"
          placeholder={isSaved ? "Saved. Type to replace it." : "Leave empty if none is needed"}
          value={typed}
          onValue={(text) => onChange(source, text)}
        />
      )}
      {source?.from === "variable" && (
        <WordField
          label="Variable"
          placeholder="API_KEY"
          value={source.name}
          onValue={(name) => onChange({ ...source, name }, "")}
        />
      )}
      {source?.from === "file" && (
        <FileField
          label={`File with the ${label.toLowerCase()}`}
          value={source.path}
          onValue={(path) => onChange({ ...source, path }, "")}
        />
      )}
    </>
  );
}
