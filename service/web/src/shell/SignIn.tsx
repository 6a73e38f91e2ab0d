import { useEffect, useRef, useState } from "preact/hooks";
import { signIn } from "../session";
import { Card } from "../ui/layout";
import { Problem } from "../ui/states";
import logo from "./logo.svg";

export function SignIn({ notice }: { notice: string | undefined }) {
  const [token, setToken] = useState("");
  const [remember, setRemember] = useState(false);
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    document.title = "Sign in · Surefoot";
    field.current?.focus();
  }, []);

  function submit(event: Event) {
    event.preventDefault();
    signIn(token.trim(), remember);
  }

  return (
    <main class="sign-in stack">
      <p class="brand">
        <img src={logo} alt="" width={34} height={34} />
        Surefoot
      </p>
      <Card>
        <form class="stack" onSubmit={submit}>
          <h1>Sign in</h1>
          {notice && <Problem>{notice}</Problem>}
          <label class="field">
            Token
            <input
              ref={field}
              type="password"
              autocomplete="current-password"
              placeholder="Paste an analyst's or an admin's token"
              required
              value={token}
              onInput={(event) => setToken(event.currentTarget.value)}
            />
          </label>
          <label class="check">
            <input
              type="checkbox"
              checked={remember}
              onChange={(event) => setRemember(event.currentTarget.checked)}
            />
            Stay signed in on this computer
          </label>
          <button class="primary">Sign in</button>
          <p class="muted small">
            An admin makes a token with <code>surefoot token create</code>. Your decisions are
            logged under its name.
          </p>
        </form>
      </Card>
    </main>
  );
}
