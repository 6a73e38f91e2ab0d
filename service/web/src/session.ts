import { Store } from "./store";

export interface Session {
  /** Empty when signed out. */
  token: string;
  /** Why the user was signed out, unless they asked to be. */
  notice?: string;
}

type Message = { kind: "ask" } | { kind: "offer"; token: string } | { kind: "sign-out" };

const KEY = "surefoot.token";

export const session = new Store<Session>({
  token: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "",
});

// Tabs share the token this way, so that a link opens in a new tab with nothing kept on disk.
const tabs = new BroadcastChannel("surefoot.session");
const tell = (message: Message) => tabs.postMessage(message);

tabs.onmessage = ({ data }: MessageEvent<Message>) => {
  const { token } = session.value;
  if (data.kind === "ask" && token) tell({ kind: "offer", token });
  if (data.kind === "offer" && !token) signIn(data.token);
  if (data.kind === "sign-out") forget();
};
if (!session.value.token) tell({ kind: "ask" });

export function signIn(token: string, remember = false): void {
  sessionStorage.setItem(KEY, token);
  if (remember) localStorage.setItem(KEY, token);
  session.set({ token });
}

export function signOut(): void {
  localStorage.removeItem(KEY);
  forget();
  tell({ kind: "sign-out" });
}

/** Signs out of a token that the service has refused, if it is still the one in use. */
export function reject(token: string, notice: string): void {
  if (localStorage.getItem(KEY) === token) localStorage.removeItem(KEY);
  // A call that was made after signing out has no token, and must not replace the reason.
  if (token && session.value.token === token) forget(notice);
}

function forget(notice?: string): void {
  sessionStorage.removeItem(KEY);
  session.set({ token: "", notice });
}
