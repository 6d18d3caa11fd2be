import { useQuery } from "@tanstack/react-query";
import { navigate } from "../../../shell/router";
import { commands } from "../../../bindings";
import { Button, Row, Select } from "../../../kit";
import { useKinds } from "../../connections";

interface ConnectionFieldProps {
  label: string;
  kind: string;
  value: string;
  onChange: (name: string) => void;
}

export function ConnectionField({ label, kind, value, onChange }: ConnectionFieldProps) {
  const saved = useQuery({ queryKey: ["settings", "connections"], queryFn: commands.connections }).data;
  const fitting = useKinds().data?.filter((it) => it.kind.serves === kind);
  const all = fitting && saved;
  const options = (all ?? [])
    .filter(({ service }) => fitting?.some((it) => it.kind.name === service.kind))
    .map(({ name }) => ({ value: name, label: name }));
  if (value && !options.some((option) => option.value === value))
    options.push({ value, label: all ? `${value} (not set up here)` : value });
  return (
    <Row>
      <Select
        aria-label={label}
        value={value}
        options={options}
        placeholder={options.length ? "Choose…" : "None is set up yet"}
        disabled={options.length === 0}
        onChange={onChange}
      />
      <Button onClick={() => navigate({ page: "settings", section: "connections" })}>Set up…</Button>
    </Row>
  );
}
