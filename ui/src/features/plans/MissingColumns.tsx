import { TableProperties } from "lucide-react";
import type { MissingColumn, PlanView } from "../../bindings";
import { Button, Notice, reveal } from "../../kit";
import { navigate } from "../../shell/router";
import { outlineOf } from "../plan/outline";

/** Says that the files, as they are now, lack a column that the plan names. */
export function MissingColumns({ view, missing }: { view: PlanView; missing: MissingColumn[] }) {
  const [first, ...others] = missing;
  const row = outlineOf(view.content).byId.get(first?.problem.step ?? "");
  if (!first || !row) return null;
  const canEdit = view.version.number === view.versions.length && !view.archived;
  const edit = () => navigate({ page: "editor", plan: view.plan, step: row.step.id });
  return (
    <Notice
      tone="caution"
      icon={TableProperties}
      title="The data does not fit this plan"
      actions={
        canEdit && (
          <Button small onClick={edit}>
            Mend it in the editor
          </Button>
        )
      }
    >
      Step {row.number}: {reveal(first.problem.message)} {reveal(first.problem.hint)}
      {others.length > 0 && ` And ${others.length} more.`}
    </Notice>
  );
}
