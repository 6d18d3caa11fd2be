import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands, type Reads } from "../../bindings";
import { ActionDialog, Checkbox, Loaded, reveal, Stack } from "../../kit";
import { withKey } from "../identity";

const WHOLE_FOLDER = ".";

interface Props {
  client: string;
  granted: Reads;
  onClose: () => void;
}

/** Chooses what the holder of one token may read. */
export function ReadsDialog({ client, granted, onClose }: Props) {
  const [reads, setReads] = useState(granted);
  const offered = useQuery({ queryKey: ["settings", "grantable"], queryFn: commands.grantable, gcTime: 0 });
  const hasAll = reads.folders.includes(WHOLE_FOLDER);
  const box = (kind: keyof Reads, name: string, label = name) => {
    const isImplied = hasAll && kind === "folders" && name !== WHOLE_FOLDER;
    const others = reads[kind].filter((other) => other !== name);
    return (
      <Checkbox
        key={name}
        label={reveal(label)}
        checked={isImplied || reads[kind].includes(name)}
        disabled={isImplied}
        onChange={(on) => setReads({ ...reads, [kind]: on ? [...others, name] : others })}
      />
    );
  };
  return (
    <ActionDialog
      title={`What may ${client} read?`}
      description="It can read what you tick at any time, without asking you."
      confirm="Sign and save"
      action={() => withKey("change what it may read", () => commands.grantReads(client, reads))}
      onClose={onClose}
    >
      <Loaded query={offered}>
        {(all) => {
          const names = (kind: keyof Reads) =>
            [...new Set([...all[kind], ...granted[kind]])].filter((name) => name !== WHOLE_FOLDER);
          return (
            <Stack>
              <Stack gap={2}>
                <h3>Folders</h3>
                {box("folders", WHOLE_FOLDER, "The whole working folder")}
                {names("folders").map((name) => box("folders", name))}
              </Stack>
              {names("connections").length > 0 && (
                <Stack gap={2}>
                  <h3>Connections</h3>
                  {names("connections").map((name) => box("connections", name))}
                </Stack>
              )}
            </Stack>
          );
        }}
      </Loaded>
    </ActionDialog>
  );
}
