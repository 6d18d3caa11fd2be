import { type ComponentType, useEffect, useState } from "react";
import { toastError } from "./toast";

/**
 * A component whose code is read when it is first shown, which keeps the launch short.
 * `React.lazy` would hold it back for 300 ms once its fallback was drawn.
 */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let known: { Part?: ComponentType<Props> } = {};
  const remember = (Part: ComponentType<Props>) => (known = { Part });
  return function OnDemand(props: Props) {
    const [{ Part }, setLoaded] = useState(known);
    useEffect(() => {
      if (!Part) load().then(remember).then(setLoaded, toastError);
    }, [Part]);
    return Part && <Part {...props} />;
  };
}
