import { Code, ConnectError } from "@connectrpc/connect";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../api";
import type { GetCallerResponse } from "../gen/surefoot/v1/overview_pb";
import { href, useRoute } from "../router";
import { reject, session, signOut } from "../session";
import { useStore } from "../store";
import { chooseTheme, useTheme } from "../theme";
import { useQuery } from "../ui/query";
import { Loaded } from "../ui/states";
import { Name } from "../ui/text";
import logo from "./logo.svg";
import { Screen, sectionOf, SECTIONS } from "./screens";
import { SignIn } from "./SignIn";

export function App() {
  const { token, notice } = useStore(session);
  return token ? <SignedIn key={token} token={token} /> : <SignIn notice={notice} />;
}

async function identify(token: string, options: { signal: AbortSignal }) {
  // Anything else could not even be sent in a header.
  if (!/^[ -~]+$/.test(token))
    reject(token, "That is not a token: it has characters that none has.");
  try {
    return await api.overview.getCaller({}, options);
  } catch (error) {
    if (ConnectError.from(error).code === Code.PermissionDenied) {
      reject(
        token,
        "That is an ingest token, which can only send moves. Use an analyst's or an admin's.",
      );
    }
    throw error;
  }
}

function SignedIn({ token }: { token: string }) {
  const caller = useQuery((options) => identify(token, options), []);
  const route = useRoute();
  const main = useRef<HTMLElement>(null);

  // As after loading a page, the keyboard and screen readers start at the top of the new screen.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.screen]);

  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar section={sectionOf(route.screen)} caller={caller.data} />
      <main ref={main} class="stack" tabIndex={-1}>
        <Loaded query={caller}>{() => <Screen route={route} />}</Loaded>
      </main>
    </>
  );
}

function TopBar({ section, caller }: { section: string; caller: GetCallerResponse | undefined }) {
  const otherTheme = useTheme() === "dark" ? "light" : "dark";
  return (
    <header class="top-bar">
      <div>
        <a class="brand" href={href("")} title={caller && `Surefoot ${caller.version}`}>
          <img src={logo} alt="" width={26} height={26} />
          Surefoot
        </a>
        <nav aria-label="Screens">
          {SECTIONS.map(({ screen, title }) => (
            <a
              key={screen}
              href={href(screen)}
              aria-current={screen === section ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <div class="row account">
          {caller && (
            <span title={`Signed in as ${caller.role}`}>
              <Name text={caller.name} />
            </span>
          )}
          <button class="quiet" onClick={() => chooseTheme(otherTheme)}>
            {otherTheme === "dark" ? "Dark theme" : "Light theme"}
          </button>
          <button class="quiet" onClick={signOut}>
            Sign out
          </button>
        </div>
      </div>
    </header>
  );
}
