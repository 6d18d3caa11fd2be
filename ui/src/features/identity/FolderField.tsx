import { open } from "@tauri-apps/plugin-dialog";
import { Button, Field, Input, Row, useAction } from "../../kit";

interface Props {
  label: string;
  hint?: string;
  value: string;
  onChange: (folder: string) => void;
}

/** A folder, typed or picked. */
export function FolderField({ label, hint, value, onChange }: Props) {
  const pick = useAction(() => open({ directory: true, title: label }), {
    onSuccess: (picked) => picked && onChange(picked),
  });
  return (
    <Field label={label} hint={hint}>
      <Row>
        <Input value={value} onValue={onChange} spellCheck={false} />
        <Button onClick={() => pick.mutate()}>Choose…</Button>
      </Row>
    </Field>
  );
}
