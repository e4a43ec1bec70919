// Hooks that load data for a component, and carry out its actions.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "./client";
import { lostSince, refresh, revision } from "./live";
import { claimPress } from "./presses";
import { useShared } from "./shared_value";
import type { Answer, Method, Question } from "./types";

export interface Query<T> {
  /** The latest answer. It stays while the next one loads. */
  data?: T;
  error?: Error;
  /** The question has changed, and its answer has not come yet. */
  loading: boolean;
  retry: () => void;
}

/** Loads again when `question` changes and, if `live`, when anything changes on the server. */
export function useQuery<T>(
  question: unknown,
  load: (signal: AbortSignal) => Promise<T>,
  { live = false } = {},
): Query<T> {
  const key = JSON.stringify(question);
  const [state, setState] = useState<{ key?: string; data?: T; error?: Error }>({});
  const [attempt, setAttempt] = useState(0);
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useLayoutEffect(() => {
    const controller = new AbortController();
    // Loads take turns, so that a slow server still gets to answer and answers come in order.
    let turn = Promise.resolve();
    let queued = false;
    const run = async () => {
      queued = false;
      try {
        const data = await latestLoad.current(controller.signal);
        if (!controller.signal.aborted) setState({ key, data });
      } catch (error) {
        if (controller.signal.aborted) return;
        setState((old) => ({
          key,
          data: old.key === key ? old.data : undefined,
          error: error as Error,
        }));
      }
    };
    const ask = () => {
      if (!queued) turn = turn.then(run);
      queued = true;
    };
    ask();
    if (live) revision.listeners.add(ask);
    return () => {
      revision.listeners.delete(ask);
      controller.abort();
    };
  }, [key, attempt, live]);

  const loading = state.key !== key;
  return {
    data: state.data,
    error: loading ? undefined : state.error,
    loading,
    retry: () => setAttempt(attempt + 1),
  };
}

/** Whether a live query's answer may no longer be true. */
export function useIsOutOfDate(query: Query<unknown>) {
  return !!useShared(lostSince) || !!query.error;
}

export function useCall<M extends Method>(
  method: M,
  request: Question<M>,
  options?: { live: boolean },
) {
  return useQuery<Answer<M>>([method, request], (signal) => call(method, request, signal), options);
}

/** Runs actions in turn, and refreshes the page after each, whether or not it worked. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; done?: boolean; error?: Error }>({});
  const queue = useRef({ turn: Promise.resolve(), presses: new Set<number>() }).current;
  const run = (action: () => Promise<unknown>) => {
    const press = claimPress();
    if (queue.presses.has(press)) return;
    queue.presses.add(press);
    setState({ busy: true });
    queue.turn = queue.turn.then(async () => {
      let failure: Error | undefined;
      try {
        await action();
      } catch (error) {
        failure = error as Error;
      }
      queue.presses.delete(press);
      // A failure stays on screen, even if the action behind it works.
      setState(({ error = failure }) => ({ busy: queue.presses.size > 0, done: !error, error }));
      refresh();
    });
  };
  return { ...state, run };
}
