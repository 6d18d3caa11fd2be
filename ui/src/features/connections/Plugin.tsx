import { useState } from "react";
import type { Effect, McpTool } from "../../bindings";
import { Field, List, ListRow, reveal, Section, Select, TextArea } from "../../kit";
import css from "./Connections.module.css";
import { TextField, WordField } from "./fields";
import type { FormProps } from "./forms";
import { CHANGES, type ServiceOf } from "./kinds";
import { joinCommand, splitCommand, splitVariables } from "./typed";

type Props = FormProps<ServiceOf<"mcp">>;

export function PluginCommand({ service, onChange, secret }: Props) {
  const [text, setText] = useState(() => joinCommand(service.command));
  const change = (typed: string) => {
    setText(typed);
    onChange({ ...service, command: splitCommand(typed) });
  };
  return (
    <>
      <TextField
        label="Command"
        hint="From the plug-in's manual. It can do whatever you can on this computer, so add only what you trust."
        wide
        placeholder="npx -y @modelcontextprotocol/server-filesystem /srv/shared"
        value={text}
        onValue={change}
      />
      {secret}
    </>
  );
}

export function PluginKeyName({ service, onChange }: Props) {
  return (
    <WordField
      label="The plug-in's name for the key"
      wide
      placeholder="API_KEY"
      value={service.secret_variable}
      onValue={(name) => onChange({ ...service, secret_variable: name })}
    />
  );
}

export function PluginVariables({ service, onChange }: Props) {
  const lines = Object.entries(service.variables).map(([name, value]) => `${name}=${value}`);
  return (
    <Field label="Environment variables" hint="One NAME=value a line, and no secrets." className={css.wide}>
      <TextArea
        spellCheck={false}
        defaultValue={lines.join("\n")}
        onValue={(text) => onChange({ ...service, variables: splitVariables(text) })}
      />
    </Field>
  );
}

const CLASSES: { value: Effect | "open"; label: string }[] = [
  { value: "open", label: "Not classed" },
  { value: "read", label: "Only reads" },
  ...CHANGES,
];

export function PluginTools({ service, isListed, onChange }: Props & { isListed: boolean }) {
  const setClass = (tool: McpTool, effect: Effect | null) =>
    onChange({
      ...service,
      tools: service.tools.map((other) => (other === tool ? { ...tool, effect } : other)),
    });
  const description = isListed
    ? "Say what each one does. Until you do it is High risk, and one that only reads needs no approval."
    : "Test the plug-in to see its tools.";
  return (
    <div className={css.wide}>
      <Section title="Tools" description={description}>
        {isListed && (
          <List label="Tools">
            {service.tools.map((tool) => (
              <ListRow
                key={tool.name}
                title={reveal(tool.title)}
                detail={<span title={tool.description}>{reveal(tool.description)}</span>}
              >
                <Select
                  aria-label={`What ${tool.title} does`}
                  className={css.toolClass}
                  options={CLASSES}
                  value={tool.effect ?? "open"}
                  onChange={(effect) => setClass(tool, effect === "open" ? null : effect)}
                />
              </ListRow>
            ))}
          </List>
        )}
      </Section>
    </div>
  );
}
