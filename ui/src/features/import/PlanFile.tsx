import { useQuery } from "@tanstack/react-query";
import { FileDown, FileSearch, Import } from "lucide-react";
import { commands, type PlanView } from "../../bindings";
import { Button, Dialog, Loaded, MenuItem, reveal, TextBlock } from "../../kit";
import { chooseFiles, saveAs } from "./files";
import css from "./import.module.css";
import { preview, useImport } from "./state";

/** For a plan's menu: the file that it came from, and files in and out. */
export function PlanFileItems({ view: { plan, version, archived } }: { view: PlanView }) {
  const { number, source } = version;
  const saveMarkdown = () =>
    saveAs("Save as Markdown", `${plan}.md`, (file) => commands.saveMarkdown(plan, number, file));
  return (
    <>
      {source && (
        <MenuItem
          icon={FileSearch}
          onSelect={() => useImport.setState({ original: { plan, version: number } })}
        >
          Show the original file
        </MenuItem>
      )}
      {!archived && (
        <MenuItem icon={Import} onSelect={() => chooseFiles(plan)}>
          Import a new version…
        </MenuItem>
      )}
      <MenuItem icon={FileDown} onSelect={saveMarkdown}>
        Save as Markdown…
      </MenuItem>
    </>
  );
}

export function OriginalDialog({ plan, version }: { plan: string; version: number }) {
  const query = useQuery({
    queryKey: ["original", plan, version],
    queryFn: () => commands.original(plan, version),
  });
  const name = query.data?.name;
  const saveCopy = () =>
    saveAs("Save a copy", name ?? plan, (file) => commands.saveOriginal(plan, version, file));
  return (
    <Dialog
      title={reveal(name ?? "The original file")}
      description={`The file that version ${version} was imported from, exactly as it was.`}
      size={query.data?.text === null ? "medium" : "large"}
      onClose={() => useImport.setState({ original: null })}
      footer={
        <>
          <Button onClick={() => preview([{ kind: "original", plan, version }], plan)}>
            Choose other steps…
          </Button>
          <Button onClick={saveCopy}>Save a copy…</Button>
        </>
      }
    >
      <Loaded query={query}>
        {({ text }) =>
          text === null ? (
            <p className="muted">
              It cannot be shown here. Save a copy to open it in the program that made it.
            </p>
          ) : (
            <div className={css.original}>
              <TextBlock text={text.replaceAll("\r\n", "\n")} />
            </div>
          )
        }
      </Loaded>
    </Dialog>
  );
}
