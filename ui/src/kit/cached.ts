/** Remembers, for as long as `a` lives, the answer for it and the last `b`. Unlike `useMemo`, it outlasts a page. */
export function cached<A extends object, B, T>(work: (a: A, b: B) => T): (a: A, b: B) => T {
  const known = new WeakMap<A, { b: B; answer: T }>();
  return (a, b) => {
    const last = known.get(a);
    if (last && last.b === b) return last.answer;
    const answer = work(a, b);
    known.set(a, { b, answer });
    return answer;
  };
}
