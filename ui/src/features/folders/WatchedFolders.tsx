import { useQuery } from "@tanstack/react-query";
import { FileQuestion, Folder, FolderOpen, FolderPlus, FolderSync, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { commands, type WatchedFolder } from "../../bindings";
import {
  ActionDialog,
  Badge,
  Button,
  count,
  Disclosure,
  EmptyState,
  IconButton,
  List,
  ListRow,
  Loaded,
  LongList,
  reveal,
  revealAsText,
  Section,
  Stack,
  toast,
  toastError,
  useAction,
} from "../../kit";
import { FolderField } from "../identity";
import { fileName, previewFiles } from "../import";

export function WatchedFolders() {
  const [isAdding, setAdding] = useState(false);
  const folders = useQuery({ queryKey: ["folders", "watched"], queryFn: () => commands.watchedFolders() });
  return (
    <Stack gap={6}>
      <Section
        title="Watched folders"
        description="A new file becomes a plan, and each save a new version. While a plan is approved, a save waits for you to accept it."
        actions={
          <Button icon={FolderPlus} onClick={() => setAdding(true)}>
            Watch a folder
          </Button>
        }
      >
        <Loaded query={folders}>{(all) => <Folders folders={all} />}</Loaded>
      </Section>
      <Suggestions />
      {isAdding && <AddDialog onClose={() => setAdding(false)} />}
    </Stack>
  );
}

/** The end of a path, which tells one `plans` folder from another. */
function shortName(path: string) {
  return revealAsText(path.split(/[/\\]/).slice(-2).join("/"));
}

function stopWatching(path: string) {
  const undo = { label: "Undo", onSelect: () => void commands.watchFolder(path).catch(toastError) };
  commands.unwatchFolder(path).then(() => toast("No longer watched. Its plans are kept.", undo), toastError);
}

function Folders({ folders }: { folders: WatchedFolder[] }) {
  const skipped = folders.flatMap((folder) => folder.skipped);
  if (folders.length === 0)
    return (
      <EmptyState icon={FolderSync} title="No folder is watched">
        Watch the folder where your agent or your team saves plans, and they arrive here by themselves.
      </EmptyState>
    );
  return (
    <Stack>
      <List label="Watched folders">
        {folders.map(({ path, exists, plans, is_cut_short }) => (
          <ListRow key={path} icon={FolderSync} title={shortName(path)} detail={reveal(path)}>
            {(!exists || is_cut_short) && (
              <Badge tone="caution" icon={TriangleAlert}>
                {exists ? "Too large: watch a folder inside it" : "Not found"}
              </Badge>
            )}
            {exists && <Badge>{count(plans, "plan")}</Badge>}
            <IconButton
              small
              icon={FolderOpen}
              label={`Show ${shortName(path)}`}
              disabled={!exists}
              onClick={() => void commands.reveal(path).catch(toastError)}
            />
            <Button small aria-label={`Stop watching ${shortName(path)}`} onClick={() => stopWatching(path)}>
              Stop watching
            </Button>
          </ListRow>
        ))}
      </List>
      {skipped.length > 0 && (
        <Disclosure label={`${count(skipped.length, "file")} did not become a plan`}>
          <LongList label="Files that are not plans" items={skipped}>
            {({ path, problem }) => (
              <ListRow
                key={path}
                icon={FileQuestion}
                title={reveal(fileName(path))}
                detail={problem && reveal(problem.message)}
                onOpen={() => previewFiles([path])}
              />
            )}
          </LongList>
        </Disclosure>
      )}
    </Stack>
  );
}

function Suggestions() {
  const { data: suggested = [] } = useQuery({
    queryKey: [["folders", "settings"], "suggested"],
    queryFn: () => commands.suggestedFolders(),
    refetchOnMount: "always",
  });
  const watch = useAction((path: string) => commands.watchFolder(path));
  if (suggested.length === 0) return null;
  return (
    <Section title="Found on this computer" description="Agents usually keep their plans in these folders.">
      <List label="Suggested folders">
        {suggested.map(({ path, kind }) => (
          <ListRow key={path} icon={Folder} title={kind} detail={reveal(path)}>
            <Button small aria-label={`Watch ${shortName(path)}`} onClick={() => watch.mutate(path)}>
              Watch
            </Button>
          </ListRow>
        ))}
      </List>
    </Section>
  );
}

function AddDialog({ onClose }: { onClose: () => void }) {
  const [folder, setFolder] = useState("");
  return (
    <ActionDialog
      title="Watch a folder"
      description="The plans already in it are brought in too. Its files are changed only when you ask."
      confirm="Watch this folder"
      disabled={!folder.trim()}
      action={() => commands.watchFolder(folder.trim())}
      onClose={onClose}
    >
      <FolderField label="Folder" value={folder} onChange={setFolder} />
    </ActionDialog>
  );
}
