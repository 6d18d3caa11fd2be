import { useState } from "react";

/** True from the first time that the condition is. */
export function useOnceTrue(condition: boolean) {
  const [wasTrue, setWasTrue] = useState(condition);
  if (condition && !wasTrue) setWasTrue(true);
  return wasTrue || condition;
}
