import type { ConnectionKind, Service, SettingCondition } from "../../bindings";

const fieldsOf = (value: unknown) => (value ?? {}) as Record<string, unknown>;

/** A key such as `auth.name` names a setting inside another. */
export function valueOf(service: Service, key: string) {
  return key.split(".").reduce<unknown>((outer, name) => fieldsOf(outer)[name], service);
}

export function holds(service: Service, condition: SettingCondition | null) {
  return !condition || valueOf(service, condition.key) === condition.is;
}

function put(outer: unknown, [name, ...inner]: string[], value: unknown): unknown {
  return name === undefined
    ? value
    : { ...fieldsOf(outer), [name]: put(fieldsOf(outer)[name], inner, value) };
}

/** Changes one setting. Those that depend on it start from their default, or go if they no longer apply. */
export function withValue(kind: ConnectionKind, service: Service, key: string, value: unknown): Service {
  const changed = put(service, key.split("."), value) as Service;
  const dependent = kind.fields.filter((field) => field.key && field.only_if?.key === key);
  return dependent.reduce(
    (next, field) => withValue(kind, next, field.key, holds(next, field.only_if) ? field.default : undefined),
    changed,
  );
}
