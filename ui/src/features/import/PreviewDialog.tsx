import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Check } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import { type Candidate, commands, type ImportPreview, type ImportSource, type Saved } from "../../bindings";
import {
  Badge,
  Button,
  count,
  Dialog,
  Disclosure,
  ErrorNotice,
  Loaded,
  Notice,
  Radios,
  reveal,
  revealAsText,
  RiskBadge,
  Row,
  Spacer,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { KeyOffer } from "../connections";
import { withKey } from "../identity";
import css from "./import.module.css";
import { Problems } from "./Problems";
import { Prose } from "./Prose";
import { askForPlan, closePreview, fileName, type Pending, useImport } from "./state";

interface Props {
  pending: Pending;
  /** How many more files follow this one. */
  waiting: number;
  /** Hands a text that has no steps to the planner. */
  onPlan: (goal: string) => void;
}

export function PreviewDialog({ pending, waiting, onPlan }: Props) {
  const { key, source } = pending;
  const [plan, setPlan] = useState(pending.plan ?? null);
  const [steps, setSteps] = useState<number | null>(null);
  const request = { source, plan, steps };
  const query = useQuery({
    queryKey: ["import", key, plan, steps],
    queryFn: () => commands.previewImport(request),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const shown = query.isError ? undefined : query.data;
  const done = (saved: Saved) => {
    closePreview();
    if (source.kind === "pasted") useImport.setState({ pasted: "" });
    toast(outcome(saved));
    if (waiting === 0) navigate({ page: "plan", plan: saved.plan });
  };
  const save = useAction(
    async ({ seen, candidates }: ImportPreview) => {
      // Importing what was shown confirms it, so it is no longer a guess.
      const chosen = candidates.findIndex((list) => list.is_chosen);
      try {
        return await commands.importPreviewed({ ...request, steps: chosen < 0 ? null : chosen }, seen);
      } catch (error) {
        await query.refetch();
        throw error;
      }
    },
    { inline: true, onSuccess: done },
  );
  const hasErrors = query.isError || shown?.problems.some(({ severity }) => severity === "error");
  const keys = useQuery({
    queryKey: ["import", key, "keys", shown?.seen, plan, steps],
    queryFn: () => commands.keysInImport(request),
    enabled: hasErrors === true && shown !== undefined,
    gcTime: 0,
  });
  const move = useAction(
    (seen: string) => withKey("add the connection", () => commands.importWithoutKeys(request, seen)),
    { inline: true, onSuccess: done },
  );
  const isReady = shown && !hasErrors && !query.isPlaceholderData;
  const isWide =
    shown &&
    (shown.candidates.length > 1 || (shown.step_count === 0 && shown.candidates.some((it) => !it.is_prose)));
  const toPlanner = (goal: string) => {
    closePreview();
    onPlan(goal);
  };

  return (
    <Dialog
      title={`Import ${describe(source)}`}
      description={waiting > 0 ? `${count(waiting, "more file")} after this one.` : undefined}
      size={isWide ? "large" : "medium"}
      onSubmit={() => isReady && save.mutate(shown)}
      onClose={closePreview}
      footer={
        <>
          {hasErrors && source.kind === "file" && (
            <Button busy={query.isFetching} onClick={() => void query.refetch()}>
              Read it again
            </Button>
          )}
          {source.kind === "pasted" && (
            <Button
              onClick={() => {
                closePreview();
                askForPlan();
              }}
            >
              Change the text
            </Button>
          )}
          <Button onClick={closePreview}>{waiting > 0 ? "Skip" : "Cancel"}</Button>
          <Button type="submit" variant="primary" disabled={!isReady} busy={save.isPending}>
            {plan ? "Import as a new version" : "Import plan"}
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {(preview) => (
          <div className={clsx(isWide && css.columns)}>
            <Stack gap={4}>
              <Row>
                <h3 className={css.title}>{reveal(preview.title)}</h3>
                <Spacer />
                {preview.step_count > 0 && <RiskBadge risk={preview.risk} />}
              </Row>
              <ErrorNotice error={save.error ?? move.error} />
              <Problems problems={preview.problems} />
              <Prose preview={preview} onSplit={setSteps} onPlan={toPlanner} />
              <KeyOffer
                moves={keys.data}
                action="Sign, move and import"
                busy={move.isPending}
                onMove={() => move.mutate(preview.seen)}
              />
              {!pending.plan && <Target preview={preview} plan={plan} onChange={setPlan} />}
              {preview.voids_approval && (
                <Notice tone="caution">The plan is approved. This version will need a new approval.</Notice>
              )}
              <Steps preview={preview} />
            </Stack>
            {isWide && <Lists preview={preview} onPick={setSteps} />}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function describe(source: ImportSource) {
  if (source.kind === "file") return revealAsText(fileName(source.path));
  return source.kind === "pasted" ? "pasted text" : "the original file again";
}

function outcome({ added, version }: Saved) {
  if (!added) return "Nothing changed, so no version was added.";
  return version === 1 ? "The plan was imported." : `Version ${version} was imported.`;
}

interface TargetProps {
  preview: ImportPreview;
  plan: string | null;
  onChange: (plan: string | null) => void;
}

function Target({ preview: { namesake }, plan, onChange }: TargetProps) {
  if (!namesake) return null;
  const options = [
    { value: "new", label: "A separate plan" },
    { value: "version", label: `Version ${namesake.latest + 1} of that plan` },
  ] as const;
  return (
    <Stack gap={2}>
      <p>You already have a plan with this title. Import this as:</p>
      <Radios
        label="Import as"
        value={plan ? "version" : "new"}
        options={options}
        onChange={(next) => onChange(next === "version" ? namesake.plan : null)}
      />
    </Stack>
  );
}

function Steps({ preview: { steps, step_count, sections } }: { preview: ImportPreview }) {
  return (
    <Stack gap={2}>
      {steps.length > 0 && (
        <ol className={css.steps} aria-label="Steps" tabIndex={0}>
          {steps.map(({ number, title, action, ticked }) => (
            <li
              key={number}
              style={{ paddingInlineStart: `calc(${number.split(".").length - 1} * var(--space-4))` }}
            >
              <span className={css.number}>{number}</span>
              <span className={css.words}>
                {reveal(title)}
                {action && <span className="muted small">{reveal(action)}</span>}
              </span>
              {ticked && <Badge icon={Check}>Ticked</Badge>}
            </li>
          ))}
          {step_count > steps.length && (
            <li className="muted">and {count(step_count - steps.length, "more step")}</li>
          )}
        </ol>
      )}
      {sections.length > 0 && (
        <Disclosure label={`Also kept: ${count(sections.length, "section")} of text`}>
          <p className="muted small">{reveal(sections.join(" · "))}</p>
        </Disclosure>
      )}
    </Stack>
  );
}

function Lists({ preview, onPick }: { preview: ImportPreview; onPick: (index: number) => void }) {
  const option = ({ place, count: steps, first_titles, is_prose }: Candidate, index: number) => ({
    value: String(index),
    label: `${revealAsText(place) || "The whole document"} (${count(steps, is_prose ? "paragraph" : "step")})`,
    hint: <span className={css.sample}>{reveal(first_titles.join(" · "))}</span>,
  });
  const chosen = preview.candidates.findIndex((list) => list.is_chosen);
  return (
    <Stack gap={3} className={css.lists}>
      <div>
        <h3>These are the steps</h3>
        <p className="muted small">The other lists are kept as text.</p>
      </div>
      <Radios
        label="These are the steps"
        value={chosen < 0 ? null : String(chosen)}
        options={preview.candidates.map(option)}
        onChange={(index) => onPick(Number(index))}
      />
    </Stack>
  );
}
