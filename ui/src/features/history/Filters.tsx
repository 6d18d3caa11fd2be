import { ListFilter } from "lucide-react";
import type { Deed, EffectResult, FilterChoices, Risk, RunQuery, RunStatus } from "../../bindings";
import {
  Button,
  Checkbox,
  type Choice,
  Field,
  Loaded,
  type Look,
  Popover,
  reveal,
  RISKS,
  Select,
  STATUSES,
} from "../../kit";
import css from "./history.module.css";
import { Period } from "./Period";
import { useFilterChoices } from "./queries";
import { DEEDS, RESULTS } from "./registerLooks";
import { narrow, useShown, useShownQuery } from "./state";

const RUN_STATUSES: RunStatus[] = [
  "completed",
  "finished_with_failures",
  "failed",
  "rolled_back",
  "partly_rolled_back",
  "cancelled",
  "running",
  "waiting",
  "paused",
  "interrupted",
];
const RISK_CLASSES: Risk[] = ["low", "medium", "high", "critical", "not_assessed"];
const EFFECT_RESULTS: EffectResult[] = ["done", "settled", "failed", "unknown", "undone"];

export function Filters() {
  const [choices, query] = [useFilterChoices(), useShownQuery()];
  return (
    <Popover label="Filters" align="center" trigger={<Button icon={ListFilter}>Filter</Button>}>
      <Loaded query={choices}>{(all) => <Fields choices={all} query={query} />}</Loaded>
    </Popover>
  );
}

function Fields({ choices, query }: { choices: FilterChoices; query: RunQuery }) {
  const titled = (all: FilterChoices["plans"]) =>
    all.map((it) => ({ value: it.id, label: reveal(it.title) }));
  const plain = (all: string[]) => all.map((value) => ({ value, label: reveal(value) }));
  const versions = choices.plans.find((it) => it.id === query.plan)?.versions ?? 0;
  const { list, deeds, results } = useShown();
  const plan = (
    <One
      label="Plan"
      options={titled(choices.plans)}
      value={query.plan}
      onChange={(plan) => narrow({ plan, version: null })}
    />
  );
  const approver = (
    <One
      label="Approved by"
      options={plain(choices.approvers)}
      value={query.approver}
      onChange={(approver) => narrow({ approver })}
    />
  );
  if (list === "register")
    return (
      <div className={css.filters}>
        {plan}
        {approver}
        <Period query={query} />
        <Several
          label="What"
          all={Object.keys(DEEDS) as Deed[]}
          looks={DEEDS}
          chosen={deeds}
          onChange={(deeds) => useShown.setState({ deeds })}
        />
        <Several
          label="Result"
          all={EFFECT_RESULTS}
          looks={RESULTS}
          chosen={results}
          onChange={(results) => useShown.setState({ results })}
        />
      </div>
    );
  return (
    <div className={css.filters}>
      {plan}
      <One
        label="Version"
        options={plain(Array.from({ length: versions }, (_, at) => String(versions - at)))}
        value={query.version?.toString()}
        onChange={(version) => narrow({ version: version === null ? null : Number(version) })}
      />
      {approver}
      <One
        label="Tool"
        options={plain(choices.tools)}
        value={query.tool}
        onChange={(tool) => narrow({ tool })}
      />
      <One
        label="Goal"
        options={titled(choices.goals)}
        value={query.goal}
        onChange={(goal) => narrow({ goal })}
      />
      <Period query={query} />
      <Several
        label="Status"
        all={RUN_STATUSES}
        looks={STATUSES}
        chosen={query.status}
        onChange={(status) => narrow({ status })}
      />
      <Several
        label="Risk"
        all={RISK_CLASSES}
        looks={RISKS}
        chosen={query.risk}
        onChange={(risk) => narrow({ risk })}
      />
    </div>
  );
}

interface OneProps {
  label: string;
  options: Choice<string>[];
  value: string | null | undefined;
  onChange: (value: string | null) => void;
}

function One({ label, options, value, onChange }: OneProps) {
  return (
    <Field label={label}>
      <Select
        options={[{ value: "", label: "Any" }, ...options]}
        value={value ?? ""}
        disabled={options.length === 0}
        onChange={(next) => onChange(next || null)}
      />
    </Field>
  );
}

interface SeveralProps<T extends string> {
  label: string;
  all: T[];
  looks: Record<T, Pick<Look, "label">>;
  chosen: T[] | undefined;
  onChange: (chosen: T[]) => void;
}

function Several<T extends string>({ label, all, looks, chosen = [], onChange }: SeveralProps<T>) {
  return (
    <fieldset className={css.several}>
      <legend>{label}</legend>
      {all.map((one) => (
        <Checkbox
          key={one}
          label={looks[one].label}
          checked={chosen.includes(one)}
          onChange={(checked) => onChange(all.filter((it) => (it === one ? checked : chosen.includes(it))))}
        />
      ))}
    </fieldset>
  );
}
