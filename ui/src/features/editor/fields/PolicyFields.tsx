import type { FailurePolicy, Then } from "../../../bindings";
import { Checkbox, CountField, Field, Select } from "../../../kit";
import { THEN_WORDS } from "../../plan/words";
import { SpanField } from "./SpanField";

const MOST_RETRIES = 100;
const STOP: FailurePolicy = { retries: 0, backoff: null, repeatable: false, then: "stop" };

interface PolicyFieldsProps {
  label: string;
  value: FailurePolicy | null;
  /** What holds while none is set, if that is a choice of its own. */
  inherited?: string;
  onChange: (policy: FailurePolicy | null, field?: string) => void;
}

export function PolicyFields({ label, value, inherited, onChange }: PolicyFieldsProps) {
  const policy = value ?? STOP;
  const own = (Object.keys(THEN_WORDS) as Then[]).map((then) => ({ value: then, label: THEN_WORDS[then] }));
  const set = (parts: Partial<FailurePolicy>, field?: string) => onChange({ ...policy, ...parts }, field);
  const follows = value === null && inherited !== undefined;
  return (
    <>
      <Field label={label}>
        <Select<Then | "plan">
          value={follows ? "plan" : policy.then}
          options={inherited === undefined ? own : [{ value: "plan", label: inherited }, ...own]}
          onChange={(then) => (then === "plan" ? onChange(null) : set({ then }))}
        />
      </Field>
      {!follows && (
        <CountField
          label="Times to try again first"
          placeholder="None"
          least={0}
          most={MOST_RETRIES}
          value={policy.retries || null}
          onChange={(retries) => set({ retries: retries ?? 0 }, "retries")}
        />
      )}
      {policy.retries > 0 && (
        <SpanField
          label="First wait"
          placeholder="Short"
          hint="Each later wait doubles."
          value={policy.backoff}
          onChange={(backoff) => set({ backoff }, "backoff")}
        />
      )}
      {(policy.retries > 0 || policy.repeatable) && (
        <Checkbox
          label="Doing it twice does no harm"
          hint="Otherwise it is tried again only when it certainly did not happen."
          checked={policy.repeatable}
          onChange={(repeatable) => set({ repeatable })}
        />
      )}
    </>
  );
}
