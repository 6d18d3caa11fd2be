/** A step that is repeated for each item of a list, done only sometimes, or verified. */
import { Plus, X } from "lucide-react";
import { memo, use, useMemo, useState } from "react";
import type { Verify } from "../../../bindings";
import { Button, CountField, Field, Row, Select, Stack, Switch } from "../../../kit";
import { useFormulas } from "../../plan/formulas";
import { fanOf, outlineOf } from "../../plan/outline";
import { ProblemList } from "../../plan/StepBadges";
import { CallFields } from "../fields/CallFields";
import { CheckField } from "../fields/FormulaField";
import { ChipField } from "../fields/ChipField";
import { ConnectionField } from "../fields/ConnectionField";
import { TableField } from "../fields/DataFields";
import { ScopeContext } from "../fields/references";
import { usePlan, useSession } from "../session";
import { Part } from "./Part";
import { useStep } from "./useStep";

const MOST_WORKERS = 64;

/** A bare name is shown as a chip, like one in braces. */
function useAsChip(expression: string | null) {
  const text = expression ?? "";
  const whole = useFormulas([text])(text)?.whole;
  return whole?.expression?.is === "reference" && whole.written === text.trim() ? `{{ ${text} }}` : text;
}

function Problems({ of }: { of: string[] }) {
  return (
    <ProblemList problems={use(ScopeContext).problems.filter(({ field }) => of.includes(field ?? ""))} />
  );
}

export const Repeat = memo(function Repeat({ id }: { id: string }) {
  const [session, scope] = [useSession(), use(ScopeContext)];
  const {
    list = null,
    key = null,
    workers = null,
    overlap = false,
  } = useStep(id, (step) => ({
    list: step.for_each,
    key: step.item_key,
    workers: step.workers,
    overlap: step.parallel_effects,
  }));
  const group = usePlan((plan) => fanOf(outlineOf(plan).byId.get(id)?.parent)?.number);
  const beforeItems = useMemo(() => ({ ...scope, withoutItem: true }), [scope]);
  const [listText, keyText] = [useAsChip(list), useAsChip(key)];
  const [isFree, setFree] = useState(false);
  const [hasMore, setMore] = useState(workers !== null || overlap);
  if (group && list === null)
    return (
      <Part
        title="Repeating"
        hint={`It is done for each item of step ${group}'s list, and can use that item.`}
      >
        <Problems of={["for_each", "item_key"]} />
      </Part>
    );
  const once = () => {
    setFree(false);
    session.editStep(id, { for_each: null, item_key: null, workers: null, parallel_effects: false });
  };
  const type = (text: string) => {
    setFree(true);
    session.editStep(id, { for_each: text }, "for_each");
  };
  const written = (
    <>
      <ChipField whole label="The list" value={listText} onChange={type} />
      <Row>
        <Button small icon={X} onClick={once}>
          Do it once
        </Button>
      </Row>
    </>
  );
  return (
    <Part title="Repeating">
      <ScopeContext value={beforeItems}>
        <Stack gap={1}>
          {list !== null && <span className="small">Do it for each item of</span>}
          {isFree ? (
            written
          ) : (
            <TableField
              isBare
              label="Repeat it for each item of"
              placeholder={list === null ? "Once, or for each row of…" : undefined}
              value={list ?? ""}
              first={
                list === null
                  ? []
                  : [{ key: "once", group: "No list", label: "Do it once", icon: X, onPick: once }]
              }
              otherwise={written}
              onFree={() => setFree(true)}
              onChange={(next) => session.editStep(id, { for_each: next })}
            />
          )}
        </Stack>
      </ScopeContext>
      {list !== null && (
        <>
          <Field
            label="Each item is known by"
            hint="Such as its order number. It is then recognised even if its other values change."
          >
            <ChipField
              whole
              label="Each item is known by"
              value={keyText}
              onChange={(text) => session.editStep(id, { item_key: text || null }, "item_key")}
            />
          </Field>
          {hasMore || workers !== null || overlap ? (
            <>
              <CountField
                label="Items at a time"
                placeholder="4 if it only reads, or else 1"
                most={MOST_WORKERS}
                value={workers}
                onChange={(next) => session.editStep(id, { workers: next }, "workers")}
              />
              <Switch
                label="Send or pay several at a time"
                hint="Otherwise only reading overlaps."
                checked={overlap}
                onChange={(next) => session.editStep(id, { parallel_effects: next })}
              />
            </>
          ) : (
            <Row>
              <Button small variant="ghost" icon={Plus} onClick={() => setMore(true)}>
                Several at a time
              </Button>
            </Row>
          )}
        </>
      )}
      <Problems of={["for_each", "item_key"]} />
    </Part>
  );
});

export const Condition = memo(function Condition({ id }: { id: string }) {
  const session = useSession();
  const { when } = useStep(id, (step) => ({ when: step.when }));
  return (
    <Part title="Only if" hint="It is skipped unless this holds.">
      <CheckField
        name="when"
        add="Skip it unless…"
        value={when ?? ""}
        onChange={(next, isTyping) =>
          session.editStep(id, { when: next || null }, isTyping ? "when" : undefined)
        }
      />
      <Problems of={["when"]} />
    </Part>
  );
});

const WAYS = [
  { value: "none", label: "Nothing" },
  { value: "expression", label: "A rule" },
  { value: "tool", label: "Looking it up" },
  { value: "model", label: "A second model" },
] as const;

const BLANK: Record<(typeof WAYS)[number]["value"], Verify | null> = {
  none: null,
  expression: { by: "expression", check: "" },
  tool: { by: "tool", tool: "file.read", with: {}, check: null },
  model: { by: "model", connection: "", question: "Do the sources bear the finding out?" },
};

export const Verification = memo(function Verification({ id }: { id: string }) {
  const [session, scope] = [useSession(), use(ScopeContext)];
  const { verify = null } = useStep(id, (step) => ({ verify: step.verify }));
  const withEvidence = useMemo(() => ({ ...scope, evidence: true }), [scope]);
  const change = (next: Verify | null, field?: string) => session.editStep(id, { verify: next }, field);
  const rule = (value: string | null, set: (check: string) => Verify) => (
    <CheckField
      name="verify.check"
      add="It holds if…"
      value={value ?? ""}
      onChange={(next, isTyping) => change(set(next), isTyping ? "verify.check" : undefined)}
    />
  );
  return (
    <Part title="A second look" hint="Something other than the step verifies what it found or did.">
      <Select
        aria-label="Verified by"
        options={WAYS}
        value={verify?.by ?? "none"}
        onChange={(way) => change(BLANK[way])}
      />
      {verify?.by === "expression" && rule(verify.check, (check) => ({ ...verify, check }))}
      {verify?.by === "tool" && (
        <>
          <CallFields
            label="Verifying action"
            field="verify.with"
            call={verify}
            onChange={(call, field) => call && change({ ...verify, ...call }, field)}
          />
          <ScopeContext value={withEvidence}>
            {rule(verify.check, (check) => ({ ...verify, check: check || null }))}
          </ScopeContext>
        </>
      )}
      <Problems of={["verify.check"]} />
      {verify?.by === "model" && (
        <>
          <ConnectionField
            label="Verifying model"
            kind="model"
            value={verify.connection}
            onChange={(connection) => change({ ...verify, connection })}
          />
          <Field label="Question" hint="It sees the finding and its sources, and not how the step reasoned.">
            <ChipField
              multiline
              label="Question"
              value={verify.question}
              onChange={(question) => change({ ...verify, question }, "verify.question")}
            />
          </Field>
        </>
      )}
    </Part>
  );
});
