import { useLayoutEffect, useState } from "preact/hooks";

/** A value that any code may set, and that components follow with `useShared`. */
export class SharedValue<T> {
  readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T) {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }
}

export function useShared<T>(shared: SharedValue<T>): T {
  const [, setSeen] = useState(shared.value);
  useLayoutEffect(() => {
    setSeen(shared.value);
    shared.listeners.add(setSeen);
    return () => shared.listeners.delete(setSeen);
  }, [shared]);
  return shared.value;
}
