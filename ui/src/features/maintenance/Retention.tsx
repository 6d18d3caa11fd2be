import type { MaintenanceStatus } from "../../bindings";
import { count, Field, Notice, Section, Select } from "../../kit";
import { numbers, Setting } from "./Setting";

function timeInWords(days: number) {
  if (days === 0) return "For ever";
  return days % 365 === 0 ? count(days / 365, "year") : count(days, "day");
}

export function Retention({
  status: { settings, erasing_problem, wipe_pending },
}: {
  status: MaintenanceStatus;
}) {
  const days = settings.erase_after_days;
  const summary = (
    <>
      <p>
        {days === null
          ? "They are kept until you erase them, on a run's page."
          : `They are erased ${timeInWords(days)} after the run ended.`}
      </p>
      {wipe_pending && (
        <p className="muted">Erased contents are cleared from the disk once no run is under way.</p>
      )}
    </>
  );
  return (
    <Section
      title="Contents of runs"
      description="The values that steps took and gave, and the files that they kept for undoing."
    >
      <Setting
        settings={settings}
        summary={summary}
        problem={erasing_problem}
        what="how long contents are kept"
      >
        {(draft, change) => (
          <>
            <Field label="Keep a run's contents">
              <Select
                options={numbers([0, 30, 90, 365, 730, 2555, 3650], days, timeInWords)}
                value={String(draft.erase_after_days ?? 0)}
                onChange={(next) => change({ erase_after_days: Number(next) || null })}
              />
            </Field>
            {draft.erase_after_days !== null && (
              <Notice tone="caution" title="Older runs are erased within a minute, for good.">
                Who approved them, what ran and how it ended stays. Backups hold the contents until newer ones
                replace them.
              </Notice>
            )}
          </>
        )}
      </Setting>
    </Section>
  );
}
