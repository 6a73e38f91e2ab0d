// A screen's address is #/screen?name=value. Ids go in the query because no path can hold "..",
// and all of it goes in the fragment so that it stays out of proxies' logs.
import { signIn } from "./session";
import { Store, useStore } from "./store";

export interface Route {
  screen: string;
  params: URLSearchParams;
}

/** Empty and absent values are left out of the address. */
export type Params = Record<string, string | number | undefined>;

export function href(screen: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value !== undefined && value !== "") query.set(name, String(value));
  }
  return `#/${screen}${query.size > 0 ? "?" : ""}${query.toString()}`;
}

export const links = {
  player: (id: string) => href("player", { id }),
  match: (id: string) => href("match", { id }),
  incident: (incident: { matchId: string; player: string; number: number }) =>
    href("incident", { match: incident.matchId, player: incident.player, number: incident.number }),
  level: (name: string, build: string, hash: string) => href("level", { name, build, hash }),
  profile: (name: string) => href("profile", { name }),
};

function read(): Route {
  if (location.hash.startsWith("#token=")) {
    // A token may hold "+", which URLSearchParams would take for a space.
    const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
    history.replaceState(null, "", href(""));
    signIn(token ?? "");
  }
  const [, screen = "", query = ""] = /^#\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { screen, params: new URLSearchParams(query) };
}

const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

export const useRoute = (): Route => useStore(route);

/** Changes some of the present screen's parameters. The back button undoes only a "push". */
export function setParams(changes: Params, step: "push" | "replace" = "replace"): void {
  const { screen, params } = route.value;
  const address = href(screen, { ...Object.fromEntries(params), ...changes });
  history[`${step}State`](null, "", address);
  route.set(read());
}
