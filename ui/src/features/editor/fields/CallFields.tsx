import { UserRound } from "lucide-react";
import { type ReactElement, use, useMemo } from "react";
import { commands, type Reference, type ToolCall, type ToolSpec } from "../../../bindings";
import { remember } from "../../plan/formulas";
import { fanOf, type Outline, outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { isRecord, propertiesOf, schemaOf } from "../../plan/schema";
import { type Shape, useEarlier } from "../data";
import { useSession } from "../session";
import { ChoiceButton } from "./Choice";
import { filterForm } from "./FilterForm";
import { joinForm } from "./JoinForm";
import { type JointForm, ObjectFields } from "./ObjectFields";
import { named, tablesBefore } from "./offers";
import { type Pick, Picker, PickList } from "./Picker";
import { ScopeContext } from "./references";
import { allowedBy, type Fields, typeOf } from "./values";

type OnArguments = (args: Fields, typedIn?: string) => void;

/** Where several arguments make one sentence, they share a form. */
const JOINT_FORMS: Partial<
  Record<string, (args: Fields, field: string, onChange: OnArguments) => JointForm | undefined>
> = {
  "table.filter": filterForm,
  "table.join": joinForm,
};

/** The arguments that must be a table, or a list of tables. */
function tablesOf({ arguments: root }: ToolSpec): [name: string, isList: boolean][] {
  const schema = schemaOf(root);
  return propertiesOf(schema, root)
    .filter(
      ([name, it]) =>
        schema.required?.includes(name) && (it["x-table"] ?? schemaOf(it.items, root)["x-table"]),
    )
    .map(([name, it]) => [name, !it["x-table"]]);
}

/** For one item, its own rows are nearer than any table from outside the repeated steps. */
function nearestTables(step: string, outline: Outline, tools: ToolSpec[], item: Shape | null | undefined) {
  const [before, fan] = [tablesBefore(step, outline, tools), fanOf(outline.byId.get(step))];
  if (!fan) return before;
  const own = (item?.columns ?? []).filter(({ kind }) => kind === "table");
  return [
    ...before.filter((it) => it.from === "step" && fanOf(outline.byId.get(it.id)) === fan),
    ...own.map(({ name }): Reference => ({ from: "item", path: [name] })),
  ];
}

/** Fills those that are not set with the nearest tables, in the plan's order. */
async function withTables(call: ToolCall, spec: ToolSpec, before: Reference[]): Promise<ToolCall> {
  const write = async (table: Reference) => remember(await commands.writePlaceholder(named(table)));
  const written = await Promise.all(before.slice(0, 2).map(write));
  const tables = written.filter((it) => !Object.values(call.with).includes(it));
  const open = tablesOf(spec).filter(([name]) => !Object.hasOwn(call.with, name));
  const chosen = (open.some(([, isList]) => isList) ? tables : tables.slice(0, open.length)).toReversed();
  const filled = open.flatMap(([name, isList], at) =>
    chosen[at] ? [[name, isList ? chosen : chosen[at]] as const] : [],
  );
  return { ...call, with: { ...Object.fromEntries(filled), ...call.with } };
}

/** The arguments that the new tool takes too stay, and it gets the usual values of those that it requires. */
function callOf(spec: ToolSpec, old: ToolCall["with"]): ToolCall {
  const schema = schemaOf(spec.arguments);
  const entries = propertiesOf(schema, spec.arguments).flatMap(([name, property]): [string, unknown][] => {
    const usual = schema.required?.includes(name) ? property.default : undefined;
    // `columns` is a list of names for one tool, and named formulas for another.
    const type = typeOf(old[name]);
    const fits = (type !== "array" && type !== "object") || allowedBy(property).includes(type);
    const isKept = Object.hasOwn(old, name) && !property["x-connection"] && fits;
    const value = isKept ? old[name] : usual;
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
  const [tools, session, { step }] = [useTools(), useSession(), use(ScopeContext)];
  const item = useEarlier(step)?.item;
  const picks = (close: () => void): Pick[] => {
    const choose = (spec: ToolSpec | null) => () => {
      close();
      if (spec?.name === call?.tool) return;
      const next = spec && callOf(spec, call?.with ?? {});
      if (!spec || !next || step === null || tablesOf(spec).length === 0) return onChange(next);
      const before = nearestTables(step, outlineOf(session.work.plan), tools, item);
      void session.ask(async () => onChange(await withTables(next, spec, before)));
    };
    const person = {
      key: "person",
      group: "People",
      label: "A person does it",
      detail: "The run waits until they tick it off, or answer its questions.",
      icon: UserRound,
      onPick: choose(null),
    };
    const ofTool = (spec: ToolSpec) => ({
      key: `tool ${spec.name}`,
      group: spec.group,
      label: spec.title,
      detail: spec.description,
      onPick: choose(spec),
    });
    return [...(orPerson ? [person] : []), ...tools.map(ofTool)];
  };
  return (
    <Picker label="Actions" trigger={trigger}>
      {(close) => <PickList label="Actions" empty="Loading…" picks={picks(close)} />}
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
  const [outer, args, isOwn] = [use(ScopeContext), call?.with, field === "with"];
  // A step that takes a whole table is seldom meant for each row.
  const canRepeat = isOwn && spec !== undefined && tablesOf(spec).length === 0;
  const scope = useMemo(
    () => ({ ...outer, call: args && { args, isOwn, canRepeat } }),
    [outer, args, isOwn, canRepeat],
  );
  const change = (next: unknown, typedIn?: string) =>
    call && isRecord(next) && onChange({ ...call, with: next }, typedIn);
  return (
    <>
      <ToolPicker
        trigger={<ChoiceButton label={label} chosen={title} data-part="action" />}
        call={call}
        orPerson={orPerson}
        onChange={onChange}
      />
      {call && (
        <ScopeContext value={scope}>
          <ObjectFields
            key={call.tool}
            field={field}
            schema={schemaOf(spec?.arguments)}
            root={spec?.arguments}
            value={call.with}
            joint={JOINT_FORMS[call.tool]?.(call.with, field, change)}
            onChange={change}
          />
        </ScopeContext>
      )}
    </>
  );
}
