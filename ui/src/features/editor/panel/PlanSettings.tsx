import { Plus, X } from "lucide-react";
import type { Budget, Input as PlanInput, InputType, Period, Risk } from "../../../bindings";
import {
  AmountField,
  Button,
  CountField,
  exactNumber,
  Field,
  IconButton,
  Input,
  NumberField,
  RISKS,
  Row,
  Select,
  Stack,
} from "../../../kit";
import { ProblemList } from "../../plan/StepBadges";
import { PolicyFields } from "../fields/PolicyFields";
import { SpanField } from "../fields/SpanField";
import { usePlan, useSession } from "../session";
import { useDraftFindings } from "../useDraftFindings";
import { NameField } from "./NameField";
import css from "./panel.module.css";
import { Part } from "./Part";

const TYPES: { value: InputType; label: string }[] = [
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "date", label: "Date" },
  { value: "boolean", label: "Yes or no" },
];
const PERIODS: { value: Period | "never"; label: string }[] = [
  { value: "never", label: "Never" },
  { value: "hourly", label: "Every hour" },
  { value: "daily", label: "Every day" },
  { value: "weekly", label: "Every week" },
  { value: "monthly", label: "Every month" },
  { value: "quarterly", label: "Every quarter" },
  { value: "yearly", label: "Every year" },
];
const YES_OR_NO = [
  { value: "null", label: "None" },
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

export function PlanSettings() {
  const session = useSession();
  const inputs = usePlan((plan) => plan.inputs);
  const policy = usePlan((plan) => plan.on_failure);
  const claimed = usePlan((plan) => plan.risk);
  const recurring = usePlan((plan) => plan.recurring);
  const addInput = () => {
    let turn = inputs.length + 1;
    while (inputs.some(({ name }) => name === `input_${turn}`)) turn++;
    const input = { name: `input_${turn}`, type: "text", default: null, description: "" } as const;
    session.edit((plan) => ({ ...plan, inputs: [...plan.inputs, input] }));
  };
  const floors = (["medium", "high", "critical"] as Risk[]).concat(claimed ?? []);
  return (
    <>
      <div className={css.head}>
        <h2>Plan settings</h2>
      </div>
      <Part
        title="Inputs"
        hint="Values that are chosen when the plan is approved, such as a month. Any step can use them."
      >
        {inputs.map((input, at) => (
          <InputCard key={at} input={input} at={at} />
        ))}
        <Row>
          <Button small icon={Plus} data-part="action" onClick={addInput}>
            Add an input
          </Button>
        </Row>
      </Part>
      <BudgetFields />
      <Part title="When it goes wrong" hint="For every step that has no rule of its own.">
        <PolicyFields
          label="If a step fails"
          value={policy}
          onChange={(next, field) => session.edit((plan) => ({ ...plan, on_failure: next }), field)}
        />
      </Part>
      <Part
        title="Does the same again"
        hint="Such as rent, every month. The approver is warned of any repeat that comes sooner. This starts no run."
      >
        <Select
          aria-label="Does the same again"
          value={recurring ?? "never"}
          options={PERIODS}
          onChange={(period) =>
            session.edit((plan) => ({ ...plan, recurring: period === "never" ? undefined : period }))
          }
        />
      </Part>
      <Part title="Risk" hint="The actions decide the risk class. A plan can raise it, but never lower it.">
        <Select<Risk | "tools">
          aria-label="Least risk class"
          value={claimed ?? "tools"}
          options={[
            { value: "tools", label: "As its actions say" },
            ...[...new Set(floors)].map((risk) => ({ value: risk, label: `At least ${RISKS[risk].label}` })),
          ]}
          onChange={(risk) => session.edit((plan) => ({ ...plan, risk: risk === "tools" ? null : risk }))}
        />
      </Part>
    </>
  );
}

function InputCard({ input, at }: { input: PlanInput; at: number }) {
  const session = useSession();
  const problems = useDraftFindings()
    .problems.get(null)
    ?.filter(({ field }) => field === `inputs.${input.name}`);
  const set = (parts: Partial<PlanInput>, field?: string) =>
    session.edit(
      (plan) => ({ ...plan, inputs: plan.inputs.with(at, { ...input, ...parts }) }),
      field && `input ${at} ${field}`,
    );

  const others = usePlan((plan) => plan.inputs)
    .toSpliced(at, 1)
    .map(({ name }) => name);
  const usual = typeof input.default === "string" || typeof input.default === "number" ? input.default : null;
  const setUsual = (value: string | number | null) =>
    set({ default: value === "" ? null : value }, "default");
  return (
    <Stack gap={2} className={css.card} role="group" aria-label={`Input ${at + 1}`}>
      <IconButton
        small
        icon={X}
        className={css.corner}
        label={`Remove input ${at + 1}`}
        onClick={() => session.edit((plan) => ({ ...plan, inputs: plan.inputs.toSpliced(at, 1) }))}
      />
      <NameField
        label="Name"
        noun="input"
        name={input.name}
        others={others}
        typedIn={`input ${at} name`}
        renaming={(name) => ({ kind: "rename_input", at, name })}
      />
      <div className={css.pair}>
        <Field label="Kind">
          <Select value={input.type} options={TYPES} onChange={(type) => set({ type, default: null })} />
        </Field>
        {input.type === "number" ? (
          <NumberField
            label="Usual value"
            name={`input ${input.name}`}
            placeholder="None"
            value={usual}
            fit={(number) => number && exactNumber(number)}
            onChange={setUsual}
          />
        ) : (
          <Field label="Usual value">
            {input.type === "boolean" ? (
              <Select
                value={JSON.stringify(input.default)}
                options={YES_OR_NO}
                onChange={(value) => set({ default: JSON.parse(value) })}
              />
            ) : (
              <Input
                placeholder={input.type === "date" ? "2026-11-30" : "None"}
                value={usual ?? ""}
                onValue={setUsual}
              />
            )}
          </Field>
        )}
      </div>
      <Field label="What it is for">
        <Input value={input.description} onValue={(description) => set({ description }, "description")} />
      </Field>
      <ProblemList problems={problems} />
    </Stack>
  );
}

function BudgetFields() {
  const session = useSession();
  const budget = usePlan((plan) => plan.budget);
  const set = (parts: Partial<Budget>) =>
    session.edit((plan) => ({ ...plan, budget: { ...budget, ...parts } }), Object.keys(parts).join());
  return (
    <Part
      title="Budget"
      hint="A run stops before it would go past one of these. Waiting for people does not count."
    >
      <div className={css.pair}>
        <CountField
          label="Steps, at most"
          placeholder="No limit"
          value={budget.max_steps}
          onChange={(max_steps) => set({ max_steps })}
        />
        <AmountField
          label="Cost, at most"
          placeholder="No limit"
          value={budget.max_cost}
          onChange={(max_cost) => set({ max_cost })}
        />
      </div>
      <SpanField
        label="Time, at most"

        value={budget.max_wall_time}
        onChange={(max_wall_time) => set({ max_wall_time })}
      />
    </Part>
  );
}
