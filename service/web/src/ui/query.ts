import { ConnectError } from "@connectrpc/connect";
import { useEffect, useState } from "preact/hooks";

export interface Query<T> {
  /** The latest answer. It outlasts a failed refresh. */
  data: T | undefined;
  error: ConnectError | undefined;
  /** Whether the answer to the present inputs is still awaited. */
  loading: boolean;
  reload: () => void;
}

export interface QueryOptions<T> {
  /** How long after an answer to ask again, in ms. Nothing is asked while the tab is hidden. */
  refresh?: (data: T) => number | undefined;
  /** Shows the answer to the former inputs until the new one comes, as a filtered list should. */
  keepPrevious?: boolean;
}

interface Answer<T> {
  key: string;
  data?: T;
  error?: ConnectError;
}

/** Calls `load` whenever `inputs` change, and cancels a call that is no longer wanted. */
export function useQuery<T>(
  load: (options: { signal: AbortSignal }) => Promise<T>,
  inputs: (string | number | boolean | undefined)[],
  { refresh, keepPrevious = false }: QueryOptions<T> = {},
): Query<T> {
  const key = JSON.stringify(inputs);
  const [answer, setAnswer] = useState<Answer<T>>();
  const [round, setRound] = useState(0);

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    let data = answer?.key === key ? answer.data : undefined;

    async function ask() {
      let error: ConnectError | undefined;
      try {
        data = await load({ signal });
      } catch (failure) {
        error = ConnectError.from(failure);
      }
      if (signal.aborted) return;
      setAnswer({ key, data, error });
      const wait = data === undefined ? undefined : refresh?.(data);
      if (wait !== undefined) timer = window.setTimeout(askWhenVisible, wait);
    }

    function askWhenVisible() {
      if (!document.hidden) void ask();
      else document.addEventListener("visibilitychange", askWhenVisible, { once: true, signal });
    }

    void ask();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  const isCurrent = answer?.key === key;
  return {
    data: isCurrent || keepPrevious ? answer?.data : undefined,
    error: isCurrent ? answer.error : undefined,
    loading: !isCurrent || (answer.data === undefined && !answer.error),
    reload: () => {
      setAnswer((last) => last && { key: last.key, data: last.data });
      setRound((last) => last + 1);
    },
  };
}
