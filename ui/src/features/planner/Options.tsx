import type { PlanOptions } from "../../bindings";
import { AmountField, Checkbox, CountField, Field, Select } from "../../kit";
import css from "./planner.module.css";

const DEPTHS = [
  { value: "1", label: "One list of steps" },
  { value: "2", label: "Phases with steps" },
  { value: "3", label: "Phases within phases" },
];

export function Options({ value, onChange }: { value: PlanOptions; onChange: (value: PlanOptions) => void }) {
  const set = (change: Partial<PlanOptions>) => onChange({ ...value, ...change });
  return (
    <div className={css.options}>
      <CountField
        required
        label="Most steps"
        most={100}
        value={value.max_steps}
        onChange={(most) => most && set({ max_steps: most })}
      />
      <Field label="Depth">
        <Select value={String(value.depth)} options={DEPTHS} onChange={(it) => set({ depth: Number(it) })} />
      </Field>
      <CountField
        required
        label="Most drafts"
        most={10}
        value={value.iterations}
        onChange={(most) => most && set({ iterations: most })}
      />
      <AmountField
        required
        label="Cost limit"
        value={value.max_cost}
        onChange={(max_cost) => max_cost && set({ max_cost })}
      />
      <Checkbox
        label="Be thorough"
        hint="Reads more, and compares approaches"
        checked={value.thorough}
        onChange={(thorough) => set({ thorough })}
      />
      <Checkbox
        label="It may ask me"
        hint="Only when the answer changes the plan"
        checked={value.may_ask}
        onChange={(may_ask) => set({ may_ask })}
      />
    </div>
  );
}
