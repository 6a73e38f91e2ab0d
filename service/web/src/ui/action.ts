import { useRef, useState } from "preact/hooks";
import { explain } from "../api";
import { visible } from "../format";

export interface Action {
  busy: boolean;
  /** Why the last run failed, as a sentence. */
  problem: string | undefined;
  /** Does nothing while an earlier run lasts, so a button need not be disabled and lose focus. */
  run: (work: () => Promise<void>) => void;
}

/** Something that the user sets off, such as a download. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: string }>({ busy: false });
  const running = useRef(false);
  return {
    busy: state.busy,
    problem: state.problem,
    run: (work) => {
      if (running.current) return;
      running.current = true;
      setState({ busy: true });
      work()
        .then(() => setState({ busy: false }))
        .catch((error: unknown) => setState({ busy: false, problem: visible(explain(error)) }))
        .finally(() => (running.current = false));
    },
  };
}
