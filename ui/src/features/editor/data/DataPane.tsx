import { ChevronDown, ChevronUp, Maximize2, Minimize2, Table2 } from "lucide-react";
import { memo, type ReactNode, useEffect, useState } from "react";
import { create } from "zustand";
import type { Rehearsed, StepTrial, TriedTable } from "../../../bindings";
import {
  count,
  ErrorNotice,
  Facts,
  IconButton,
  Loading,
  reveal,
  Segmented,
  Spacer,
  Stack,
  ValueView,
} from "../../../kit";
import { PreviewView } from "../../outcome";
import { outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { schemaAt, titleOf } from "../../plan/schema";
import { useEditor, usePlan } from "../session";
import css from "./data.module.css";
import { Rows } from "./Rows";
import { useHasData, useTrial } from "./trial";

type Size = "closed" | "half" | "full";

/** As the person last set it, for every plan. */
const useChosenSize = create<{ size: Size | null }>(() => ({ size: null }));

const NO_STEP = "Select a step that reads or does something to see its data";

/**
 * Under the steps: the real rows that go into the selected one, and what comes out.
 * With `keepsRoom` a selection does not open or close it, which would move a graph while a step is dragged.
 */
export const DataPane = memo(function DataPane({ keepsRoom }: { keepsRoom: boolean }) {
  const id = useEditor(({ selected }) => (selected.length === 1 ? selected[0] : undefined));
  const hasWork = usePlan((plan) => {
    const step = outlineOf(plan).byId.get(id ?? "")?.step;
    return step !== undefined && (step.tool !== null || step.for_each !== null);
  });
  const hasData = useHasData();
  const size = useChosenSize((it) => it.size) ?? (hasData ? "half" : "closed");
  const isOpen = (hasWork || keepsRoom) && size !== "closed";
  useEffect(() => {
    // The pane may have taken the room where the step stood.
    if (isOpen)
      document.querySelector(`[data-step="${CSS.escape(id ?? "")}"]`)?.scrollIntoView({ block: "nearest" });
  }, [isOpen, id]);
  const resize = (next: Size) => () => useChosenSize.setState({ size: next });
  const buttons = (
    <>
      {size === "half" && (
        <IconButton small icon={Maximize2} label="More room for the data" onClick={resize("full")} />
      )}
      {size === "full" && (
        <IconButton small icon={Minimize2} label="Less room for the data" onClick={resize("half")} />
      )}
      <IconButton small icon={ChevronDown} label="Hide the data" onClick={resize("closed")} />
    </>
  );
  return (
    <section
      className={css.pane}
      data-size={isOpen ? size : "closed"}
      data-under-graph={keepsRoom}
      aria-label="Data of the step"
    >
      {isOpen && hasWork && id !== undefined && <StepData key={id} id={id} buttons={buttons} />}
      {isOpen && !hasWork && (
        <div className={css.head}>
          <p className="muted small">{NO_STEP}</p>
          <Spacer />
          {buttons}
        </div>
      )}
      {!isOpen && (
        <button type="button" className={css.bar} disabled={!hasWork} onClick={resize("half")}>
          <Table2 />
          {hasWork ? "Show this step with your data" : NO_STEP}
          <Spacer />
          {hasWork && <ChevronUp />}
        </button>
      )}
    </section>
  );
});

interface View {
  value: string;
  label: string;
  table?: TriedTable;
}

type Titles = (side: "arguments" | "output", name: string) => string;

function viewsOf({ tables, ending, values }: StepTrial, titles: Titles): View[] {
  const views = tables.map((table): View => {
    const { at, shape } = table;
    const isAlone = tables.filter((it) => it.at.of === at.of).length === 1;
    const [side, word] = at.of === "result" ? (["output", "Out"] as const) : (["arguments", "In"] as const);
    const label =
      at.of === "items"
        ? count(shape.count ?? 0, "item")
        : `${isAlone ? word : titles(side, shape.name)}: ${count(shape.count ?? 0, "row")}`;
    return { value: `${at.of} ${shape.name}`, label, table };
  });
  const hasRest = values.length > 0 || ending?.kind === "would_do";
  if (!hasRest || tables.some(({ at }) => at.of === "result")) return views;
  return [...views, { value: "rest", label: ending?.kind === "read" ? "Out" : "What it would do" }];
}

function StepData({ id, buttons }: { id: string; buttons: ReactNode }) {
  const { data: trial, error, dataUpdatedAt, isPlaceholderData } = useTrial(id, true);
  const tool = usePlan((plan) => outlineOf(plan).byId.get(id)?.step.tool);
  const spec = useTools().find(({ name }) => name === tool);
  const titles: Titles = (side, name) => {
    const [argument = "", place] = name.split("/");
    return place ? `Table ${Number(place) + 1}` : titleOf(argument, schemaAt(spec?.[side], [argument]));
  };
  const [chosen, setChosen] = useState<string>();
  const views = trial ? viewsOf(trial, titles) : [];
  const view = views.find(({ value }) => value === chosen) ?? views.at(-1);
  return (
    <>
      <div className={css.head}>
        <div className={css.views}>
          {view && <Segmented label="Which data" options={views} value={view.value} onChange={setChosen} />}
        </div>
        {buttons}
      </div>
      <div className={css.body} aria-busy={isPlaceholderData}>
        <ErrorNotice error={error} />
        {!trial && !error && <Loading>Reading…</Loading>}
        {trial && <Ending ending={trial.ending} isEmpty={!view} />}
        {trial && view?.table?.at.of !== "items" && <Item trial={trial} />}
        {view?.table && (
          <Rows key={view.value} step={id} table={view.table} label={view.label} readAt={dataUpdatedAt} />
        )}
        {trial && view && !view.table && <Rest trial={trial} titles={titles} />}
      </div>
    </>
  );
}

function Ending({ ending, isEmpty }: { ending: Rehearsed | null; isEmpty: boolean }) {
  if (ending?.kind === "would_fail")
    return (
      <p className={css.stop} data-tone="caution" tabIndex={0}>
        {reveal(ending.failure.message)} <span className="muted">{reveal(ending.failure.hint)}</span>
      </p>
    );
  if (ending?.kind === "unknown") return <p className="muted">{reveal(ending.reason)}</p>;
  if (ending?.kind === "skipped")
    return <p className="muted">With the data as it is, this step is skipped.</p>;
  return isEmpty && <p className="muted">There is nothing to show for this step yet.</p>;
}

/** The one item that a repeated step is shown for. */
function Item({ trial: { item_number: number, item_values: values } }: { trial: StepTrial }) {
  if (number === 0) return null;
  return (
    <p className={css.item} title={values.map(([name, text]) => `${name}: ${text}`).join("\n")}>
      <strong>For item {number.toLocaleString("en")}</strong>
      {values.map(([name, text]) => (
        <span key={name}>
          {" "}
          <span className="muted">{reveal(name)}</span> {reveal(text)}
        </span>
      ))}
    </p>
  );
}

/** What an effect would send, or a result that is no table. */
function Rest({ trial: { ending, sentence, values }, titles }: { trial: StepTrial; titles: Titles }) {
  const preview = ending?.kind === "would_do" ? ending.preview : null;
  const side = ending?.kind === "read" ? "output" : "arguments";
  return (
    <div className={css.rest} tabIndex={0}>
      <Stack gap={2}>
        {ending?.kind === "would_do" && sentence && preview?.kind !== "message" && <p>{reveal(sentence)}</p>}
        {preview ? (
          <PreviewView preview={preview} />
        ) : (
          <Facts
            facts={values.map(([name, text]) => [titles(side, name), <ValueView key={name} value={text} />])}
          />
        )}
      </Stack>
    </div>
  );
}
