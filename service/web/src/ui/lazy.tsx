import type { FunctionComponent } from "preact";
import { useQuery } from "./query";
import { Loading } from "./states";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  return function Lazy(props) {
    const { error } = useQuery(async () => (Loaded ??= await load()), []);
    if (Loaded) return <Loaded {...props} />;
    if (!error) return <Loading />;
    return (
      <div class="state" role="alert">
        <strong>Part of the dashboard could not be loaded</strong>
        <p>The service cannot be reached, or has been upgraded.</p>
        <button onClick={() => location.reload()}>Reload</button>
      </div>
    );
  };
}
