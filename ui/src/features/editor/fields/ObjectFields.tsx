import { Plus } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { Button, reveal, Row, Stack } from "../../../kit";
import { propertiesOf, type Schema, titleOf } from "../../plan/schema";
import css from "./fields.module.css";
import { Picker, PickList } from "./Picker";
import { RemoveButton, ValueField } from "./ValueField";
import { type Fields, isBlank, type ValueProps, without } from "./values";

/** One form for several fields, which stands in the place of the first. */
export interface JointForm {
  names: string[];
  form: ReactNode;
}

/** The fields that a schema names. Rare ones that are not set wait under "More". */
export function ObjectFields({
  field,
  schema,
  root,
  value = {},
  joint,
  onChange,
}: Omit<ValueProps<Fields | undefined>, "label"> & { joint?: JointForm }) {
  const [opened, setOpened] = useState<string[]>([]);
  const known = propertiesOf(schema, root);
  const strays = Object.keys(value).filter((name) => !known.some(([other]) => other === name));
  const isRequired = (name: string) => schema.required?.includes(name) ?? false;
  const isUsual = ({ "x-usual": usual, "x-sheet": file }: Schema) =>
    file ? /\.(xls.?|ods)$/i.test(String(value[file])) : usual === true || (usual && !isBlank(value[usual]));
  const isShown = ([name, property]: [string, Schema]) =>
    isRequired(name) ||
    isUsual(property) ||
    opened.includes(name) ||
    Object.hasOwn(value, name) ||
    joint?.names.includes(name);
  const set = (name: string) => (next: unknown, typedIn?: string) => {
    if (!opened.includes(name)) setOpened([...opened, name]);
    onChange(
      isBlank(next) && !isRequired(name) && !strays.includes(name)
        ? without(value, name)
        : { ...value, [name]: next },
      typedIn,
    );
  };
  const drop = (name: string) => {
    setOpened(opened.filter((other) => other !== name));
    if (Object.hasOwn(value, name)) onChange(without(value, name));
  };
  const all = [...known, ...strays.map((name): [string, Schema] => [name, {}])];
  const hidden = all.filter((it) => !isShown(it));
  const first = all.find(([name]) => joint?.names.includes(name))?.[0];
  const fieldOf = ([name, property]: [string, Schema]) => {
    if (joint?.names.includes(name)) return name === first && <Fragment key={name}>{joint.form}</Fragment>;
    const [label, isSet] = [titleOf(name, property), Object.hasOwn(value, name)];
    return (
      <ValueField
        key={name}
        label={label}
        head={<span className={css.label}>{reveal(label)}</span>}
        field={`${field}.${name}`}
        schema={property}
        root={root}
        value={isSet ? value[name] : undefined}
        onChange={set(name)}
        remove={
          !isRequired(name) &&
          (isSet || !isUsual(property)) && <RemoveButton label={label} onClick={() => drop(name)} />
        }
      />
    );
  };
  const rare = (close: () => void) =>
    hidden.map(([name, property]) => ({
      key: name,
      group: "More settings",
      label: titleOf(name, property),
      detail: property.description,
      onPick() {
        close();
        setOpened([...opened, name]);
      },
    }));
  return (
    <Stack>
      {all.filter(isShown).map(fieldOf)}
      {hidden.length > 0 && (
        <Row>
          <Picker
            label="More settings"
            trigger={
              <Button small variant="ghost" icon={Plus} className={css.more}>
                More
                <span className="truncate">
                  {reveal(hidden.map(([name, property]) => titleOf(name, property)).join(", "))}
                </span>
              </Button>
            }
          >
            {(close) => <PickList label="More settings" empty="" picks={rare(close)} />}
          </Picker>
        </Row>
      )}
    </Stack>
  );
}
