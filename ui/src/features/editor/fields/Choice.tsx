/** Names that are chosen from the person's data: columns, sheets and a column's values. */
import clsx from "clsx";
import { ArrowLeft, ArrowRight, ChevronDown, type LucideIcon, Pencil, Plus, X } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import { Button, count, reveal, Row } from "../../../kit";
import type { ColumnValues, Shape } from "../data";
import css from "./fields.module.css";
import { KIND_ICONS, kindOfShape, sampleWords } from "./kinds";
import { type Pick, Picker, PickList } from "./Picker";

export interface Named {
  name: string;
  detail?: string;
  icon?: LucideIcon;
}

export function columnOptions(columns: Shape[] | undefined): Named[] | undefined {
  return columns?.map((it) => ({
    name: it.name,
    detail: sampleWords(it),
    icon: KIND_ICONS[kindOfShape(it) ?? "text"],
  }));
}

export function valueOptions(found: ColumnValues | undefined): Named[] {
  return (found?.values ?? [])
    .filter(({ text }) => text.trim())
    .map((it) => ({ name: it.text, detail: count(it.count, "row") }));
}

interface ChoiceButtonProps extends ComponentProps<"button"> {
  label: string;
  /** Empty while nothing is chosen. */
  chosen: string;
  placeholder?: string;
  icon?: LucideIcon;
  invalid?: boolean;
}

/** Looks like a `Select`, and opens a picker. */
export function ChoiceButton({
  label,
  chosen,
  placeholder = "Choose…",
  icon: Icon,
  invalid,
  ...rest
}: ChoiceButtonProps) {
  return (
    <button
      type="button"
      className={clsx(css.choice, invalid && css.invalid)}
      aria-label={`${label}: ${chosen || placeholder}`}
      {...rest}
    >
      {Icon && <Icon />}
      <span className={clsx("truncate", !chosen && css.placeholder)}>{reveal(chosen || placeholder)}</span>
      <ChevronDown />
    </button>
  );
}

interface Choosing {
  label: string;
  noun: "column" | "sheet" | "value" | "currency" | "owner";
  /** `undefined` while they are being read. */
  options: Named[] | undefined;
  /** Gives way to a field that also takes results and inputs. */
  onFree?: () => void;
}

const HEADINGS = {
  column: "Columns",
  sheet: "Sheets",
  value: "Values in this column",
  currency: "Currencies",
  owner: "People and groups",
};

export function NamePicker({
  label,
  noun,
  options,
  onFree,
  trigger,
  more = [],
  onPick,
}: Choosing & { trigger: ReactElement; more?: Pick[]; onPick: (name: string) => void }) {
  const free = onFree && {
    key: "free",
    group: "Otherwise",
    label: "Use a result or an input…",
    icon: Pencil,
    onPick: onFree,
  };
  const picks = [
    ...(options ?? []).map(({ name, ...rest }) => ({
      ...rest,
      key: `is ${name}`,
      group: HEADINGS[noun],
      label: name,
      onPick: () => onPick(name),
    })),
    ...more,
    ...(free ? [free] : []),
  ];
  return (
    <Picker label={label} trigger={trigger}>
      {(close) => {
        const closing = (pick: Pick) => ({
          ...pick,
          onPick() {
            close();
            pick.onPick();
          },
        });
        const typed = (name: string) =>
          options?.some((it) => it.name === name)
            ? undefined
            : closing({
                key: "typed",
                group: `Another ${noun}`,
                label: `Use “${name}”`,
                icon: Plus,
                onPick: () => onPick(name),
              });
        return (
          <PickList
            label={label}
            empty={`No ${noun} is known here yet. Type one.`}
            picks={options && picks.map(closing)}
            typed={typed}
          />
        );
      }}
    </Picker>
  );
}

function isAbsent(name: string, { noun, options }: Choosing) {
  return (
    noun === "column" &&
    name !== "" &&
    Boolean(options?.length) &&
    !options?.some((it) => it.name.toLowerCase() === name.toLowerCase())
  );
}

export function NameChoice({
  value,
  placeholder,
  onChange,
  ...choosing
}: Choosing & { value: string; placeholder?: string; onChange: (name: string) => void }) {
  const { label, noun, options } = choosing;
  const trigger = (
    <ChoiceButton
      label={label}
      chosen={value}
      placeholder={placeholder ?? `Choose a ${noun}…`}
      icon={options?.find(({ name }) => name === value)?.icon}
      invalid={isAbsent(value, choosing)}
    />
  );
  return <NamePicker {...choosing} trigger={trigger} onPick={onChange} />;
}

export function NameList({
  value,
  onChange,
  ...choosing
}: Choosing & { value: string[]; onChange: (names: string[]) => void }) {
  const { label, noun } = choosing;
  const options = choosing.options?.filter(({ name }) => !value.includes(name));
  const moves = (name: string, at: number): Pick[] =>
    [
      { to: at - 1, label: "Move it earlier", icon: ArrowLeft },
      { to: at + 1, label: "Move it later", icon: ArrowRight },
    ]
      .filter(({ to }) => noun === "column" && to >= 0 && to < value.length)
      .map(({ to, ...move }) => ({
        ...move,
        key: move.label,
        group: "Order",
        onPick: () => onChange(value.toSpliced(at, 1).toSpliced(to, 0, name)),
      }));
  return (
    <Row wrap gap={1}>
      {value.map((name, at) => (
        <span key={at} className={clsx(css.token, isAbsent(name, choosing) && css.absent)}>
          <NamePicker
            {...choosing}
            options={options}
            more={moves(name, at)}
            trigger={
              <button type="button" aria-label={`${label} ${at + 1}: ${name}`}>
                {reveal(name)}
              </button>
            }
            onPick={(next) => onChange(value.with(at, next))}
          />
          <button
            type="button"
            aria-label={`Remove “${name}” from “${label}”`}
            onClick={() => onChange(value.toSpliced(at, 1))}
          >
            <X />
          </button>
        </span>
      ))}
      <NamePicker
        {...choosing}
        options={options}
        trigger={
          <Button
            small
            variant={value.length > 0 ? "ghost" : "secondary"}
            icon={Plus}
            aria-label={`Add a ${noun} to “${label}”`}
          >
            {value.length > 0 ? "Add" : `Add a ${noun}`}
          </Button>
        }
        onPick={(name) => onChange([...value, name])}
      />
    </Row>
  );
}
