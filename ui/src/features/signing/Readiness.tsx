import { useQuery } from "@tanstack/react-query";
import { CircleCheck, TriangleAlert } from "lucide-react";
import { commands, type Request } from "../../bindings";
import { ErrorNotice, Flag, humanize, Loading, reveal, Stack } from "../../kit";
import { Part } from "./Part";

/** A workflow against its permissions, the policy, its sources and its budget. */
export function Readiness({ request, inputs }: { request: Request; inputs: Record<string, string> }) {
  const { plan, version, folder, assessment } = request;
  const applies = folder !== null && assessment.steps.some((step) => step.repeated);
  // Until every input has a value, the request itself says what is missing.
  const enabled = applies && request.obstacle?.code !== "inputs";
  const query = useQuery({
    queryKey: ["settings", "readiness", plan, version.number, inputs],
    queryFn: () => commands.readiness(plan, version.number, inputs),
    enabled,
    gcTime: 0,
  });
  return (
    enabled && (
      <Part label="Checked just now">
        <Stack gap={1}>
          {query.isPending && <Loading>Trying its sources…</Loading>}
          <ErrorNotice error={query.error} />
          {query.data?.map(({ topic, ok, message }, at) => (
            <Flag key={at} tone={ok ? "good" : "serious"} icon={ok ? CircleCheck : TriangleAlert}>
              <strong>{humanize(topic)}.</strong> {reveal(message)}
            </Flag>
          ))}
        </Stack>
      </Part>
    )
  );
}
