import type { MaintenanceStatus } from "../../bindings";
import { Checkbox, Field, Input, reveal, Section } from "../../kit";
import { Setting } from "./Setting";

export function Telemetry({ status: { settings, telemetry_problem } }: { status: MaintenanceStatus }) {
  const { collector, send_contents } = settings;
  const summary = collector
    ? `Finished runs are reported to ${collector}, ${send_contents ? "with" : "without"} their contents.`
    : "Off. Nothing is sent anywhere.";
  return (
    <Section
      title="Monitoring"
      description="Report runs to your organisation's own monitoring, as OpenTelemetry traces and metrics."
    >
      <Setting
        settings={settings}
        summary={reveal(summary)}
        problem={telemetry_problem}
        what="the monitoring"
      >
        {(draft, change) => (
          <>
            <Field label="Collector's address" hint="OTLP over HTTP. Leave it empty to send nothing.">
              <Input
                autoFocus
                placeholder="http://localhost:4318"
                spellCheck={false}
                value={draft.collector ?? ""}
                onValue={(address) => change({ collector: address.trim() || null })}
              />
            </Field>
            <Checkbox
              label="Include the steps' inputs, outputs and errors"
              hint="They may hold personal data, and erasing a run here does not erase them there."
              disabled={!draft.collector}
              checked={draft.send_contents}
              onChange={(send_contents) => change({ send_contents })}
            />
          </>
        )}
      </Setting>
    </Section>
  );
}
