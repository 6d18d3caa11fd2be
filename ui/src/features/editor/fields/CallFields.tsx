import { ChevronDown, UserRound } from "lucide-react";
import type { ReactElement } from "react";
import type { ToolCall, ToolSpec } from "../../../bindings";
import { useTools } from "../../plan/queries";
import { isRecord, propertiesOf, schemaOf } from "../../plan/schema";
import css from "./fields.module.css";
import { type Pick, Picker, PickList } from "./Picker";
import { ObjectFields } from "./ValueField";

/** The arguments that the new tool takes too stay, and it gets the usual values of those that it requires. */
function callOf(spec: ToolSpec, old: ToolCall["with"]): ToolCall {
  const schema = schemaOf(spec.arguments);
  const entries = propertiesOf(schema, spec.arguments).flatMap(([name, property]): [string, unknown][] => {
    const usual = schema.required?.includes(name) ? property.default : undefined;
    const value = Object.hasOwn(old, name) && !property["x-connection"] ? old[name] : usual;
    return value === undefined ? [] : [[name, value]];
  });
  return { tool: spec.name, with: Object.fromEntries(entries) };
}

interface ToolPickerProps {
  trigger: ReactElement;
  call: ToolCall | null;
  /** Offers "A person does it", which gives null. */
  orPerson?: boolean;
  onChange: (call: ToolCall | null) => void;
}

export function ToolPicker({ trigger, call, orPerson, onChange }: ToolPickerProps) {
  const tools = useTools();
  const picks = (close: () => void): Pick[] => {
    const choose = (next: ToolCall | null) => () => {
      close();
      if (next?.tool !== call?.tool) onChange(next);
    };
    const person = {
      key: "person",
      group: "People",
      label: "A person does it",
      detail: "The run waits until they tick it off.",
      icon: UserRound,
      onPick: choose(null),
    };
    const ofTool = (spec: ToolSpec) => ({
      key: `tool ${spec.name}`,
      group: spec.group,
      label: spec.title,
      detail: spec.description,
      onPick: choose(callOf(spec, call?.with ?? {})),
    });
    return [...(orPerson ? [person] : []), ...tools.map(ofTool)];
  };
  return (
    <Picker label="Actions" trigger={trigger}>
      {(close) => <PickList key={tools.length} label="Actions" empty="Loading…" picks={() => picks(close)} />}
    </Picker>
  );
}

interface CallFieldsProps extends Omit<ToolPickerProps, "trigger" | "onChange"> {
  label: string;
  /** As problems name the arguments: `with` or `undo.with`. */
  field: string;
  onChange: (call: ToolCall | null, field?: string) => void;
}

/** An action, picked by what it does, and the form for it. */
export function CallFields({ label, field, call, orPerson, onChange }: CallFieldsProps) {
  const spec = useTools().find(({ name }) => name === call?.tool);
  const title = call ? (spec?.title ?? call.tool) : "A person does it";
  const trigger = (
    <button type="button" className={css.choice} aria-label={`${label}: ${title}`} data-part="action">
      <span className="truncate">{title}</span>
      <ChevronDown />
    </button>
  );
  return (
    <>
      <ToolPicker trigger={trigger} call={call} orPerson={orPerson} onChange={onChange} />
      {call && (
        <ObjectFields
          key={call.tool}
          field={field}
          schema={schemaOf(spec?.arguments)}
          root={spec?.arguments}
          value={call.with}
          onChange={(next, typedIn) => isRecord(next) && onChange({ ...call, with: next }, typedIn)}
        />
      )}
    </>
  );
}
