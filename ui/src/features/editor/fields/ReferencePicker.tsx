import { type ReactElement, use, useState } from "react";
import { commands, type Expression } from "../../../bindings";
import { Button, Field, Input, Stack } from "../../../kit";
import { remember } from "../../plan/formulas";
import { type Kind, worked } from "../../plan/operations";
import { referenceWords } from "../../plan/words";
import { useSession } from "../session";
import css from "./fields.module.css";
import { KIND_ICONS, kindOfShape, sampleWords } from "./kinds";
import { named, type Offer, useOffers } from "./offers";
import { type Pick, Picker, PickList } from "./Picker";
import { ScopeContext, useNames } from "./references";

type OnPick = (expression: Expression, kind: Kind | undefined) => void;

interface ChoicesProps {
  /** Values of any other kind are left out. */
  wants?: Kind[];
  /** What else can be picked, above and below the values. */
  first?: Pick[];
  last?: Pick[];
  onPick: OnPick;
}

/** Picks a column, an earlier step's result, a part of one, an input or a date. */
export function ReferencePicker({
  trigger,
  first = [],
  last = [],
  wants,
  onPick,
}: ChoicesProps & { trigger: ReactElement }) {
  const closing = (picks: Pick[], close: () => void) =>
    picks.map((pick) => ({
      ...pick,
      onPick() {
        close();
        pick.onPick();
      },
    }));
  return (
    <Picker label="Results and inputs" trigger={trigger}>
      {(close) => (
        <Choices
          wants={wants}
          first={closing(first, close)}
          last={closing(last, close)}
          onPick={(expression, kind) => {
            close();
            onPick(expression, kind);
          }}
        />
      )}
    </Picker>
  );
}

function Choices({ wants, first = [], last = [], onPick }: ChoicesProps) {
  const [session, { step }, names, offers] = [useSession(), use(ScopeContext), useNames(), useOffers()];
  const [whole, setWhole] = useState<Offer | null>(null);
  const suits = (kind: Kind | undefined) => !wants || !kind || wants.includes(kind);
  if (whole) return <Parts whole={whole} suits={suits} onPick={onPick} />;
  const wantsTable = wants?.includes("table");
  const picksOf = (offer: Offer): Pick[] => {
    const { expression, group, label, detail, kind, repeats } = offer;
    const key = `${group} ${JSON.stringify(expression)}`;
    const pick = () => {
      if (repeats && step !== null)
        void session.ask(async () =>
          session.editStep(step, { for_each: remember(await commands.writeFormula(repeats)) }),
        );
      onPick(expression, kind);
    };
    const isOpen =
      expression.is === "reference" && !["input", "row"].includes(expression.reference.from) && !repeats;
    const hasParts =
      isOpen &&
      (!kind ||
        kind === "record" ||
        (!wantsTable && (kind === "table" || (kind === "list" && !offer.shape))));
    const name =
      wantsTable && kind === "table" && expression.is === "reference"
        ? referenceWords(expression.reference, names)
        : label;
    return [
      ...(suits(kind)
        ? [{ key, group, label: name, detail, icon: KIND_ICONS[kind ?? "text"], onPick: pick }]
        : []),
      ...(hasParts
        ? [
            {
              key: `${key} part`,
              group,
              label: `A part of “${label}”…`,
              icon: KIND_ICONS.record,
              onPick: () => setWhole(offer),
            },
          ]
        : []),
    ];
  };
  return (
    <PickList
      label="Results and inputs"
      empty="There is nothing to use yet. Make this step wait for one that has a result, or add an input in the plan's settings."
      picks={offers && [...first, ...offers.flatMap(picksOf), ...last]}
    />
  );
}

function partOf(whole: Expression, keys: string[]): Expression {
  if (whole.is !== "reference" || whole.reference.from === "input") return whole;
  return named({ ...whole.reference, path: [...whole.reference.path, ...keys] });
}

interface PartsProps {
  whole: Offer;
  suits: (kind: Kind | undefined) => boolean;
  onPick: OnPick;
}

/** The parts that the data has, or else a form to name one. */
function Parts({ whole, suits, onPick }: PartsProps) {
  const { expression, shape, label } = whole;
  const [isTyped, setTyped] = useState(!shape?.columns.length);
  if (isTyped || !shape) return <PartForm whole={whole} onPick={onPick} />;
  const picks = shape.columns.flatMap((column): Pick[] => {
    const pick = (group: string, part: Expression, kind: Kind | undefined) =>
      suits(kind)
        ? [
            {
              key: `${group} ${column.name}`,
              group,
              label: column.name,
              detail: sampleWords(column),
              icon: KIND_ICONS[kind ?? "text"],
              onPick: () => onPick(part, kind),
            },
          ]
        : [];
    const [kind, name] = [kindOfShape(column), { is: "text", text: column.name } as const];
    if (shape.kind !== "table") return pick(label, partOf(expression, [column.name]), kind);
    return [
      ...pick("In the first row", partOf(expression, ["0", column.name]), kind),
      ...(kind === "number" ? pick("The total of", worked("total", expression, name), kind) : []),
      ...pick("All the values of", worked("column", expression, name), "list"),
    ];
  });
  const other = { key: "other", group: "Otherwise", label: "Another part…", onPick: () => setTyped(true) };
  return <PickList label={`Parts of “${label}”`} empty="" picks={[...picks, other]} />;
}

function PartForm({ whole: { expression, label }, onPick }: { whole: Offer; onPick: OnPick }) {
  const [typed, setTyped] = useState("");
  const keys = typed
    .split(">")
    .map((key) => key.trim())
    .filter(Boolean);
  const path = keys.map((key) => (/^[1-9]\d*$/.test(key) ? String(Number(key) - 1) : key));
  const pick = () => onPick(partOf(expression, path), undefined);
  return (
    <Stack className={css.picker}>
      <Field
        label={`Which part of “${label}”?`}
        hint="A name such as total, or a place in a list such as 1. Go deeper with >, as in 1 > email."
      >
        <Input
          autoFocus
          value={typed}
          onValue={setTyped}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            pick();
          }}
        />
      </Field>
      <Button variant="primary" onClick={pick}>
        Use this part
      </Button>
    </Stack>
  );
}
