import type { ComponentChildren } from "preact";
import { href, type Route } from "../router";
import { Page } from "../ui/layout";
import { lazy } from "../ui/lazy";
import { Empty } from "../ui/states";

const IncidentScreen = lazy(
  async () => (await import("../incident/IncidentScreen")).IncidentScreen,
);

export const SECTIONS = [
  { screen: "", title: "Overview", below: [] },
  { screen: "queue", title: "Queue", below: ["player", "incident"] },
  { screen: "corrections", title: "Corrections", below: [] },
  { screen: "matches", title: "Matches", below: ["match"] },
  { screen: "levels", title: "Levels", below: ["level"] },
  { screen: "profiles", title: "Profiles", below: ["profile"] },
];

export function sectionOf(screen: string): string {
  return SECTIONS.find(({ below }) => below.some((name) => name === screen))?.screen ?? screen;
}

export function Screen({ route: { screen, params } }: { route: Route }): ComponentChildren {
  const get = (name: string) => params.get(name) ?? "";
  if (screen === "incident" && /^\d{1,9}$/.test(get("number"))) {
    const incident = {
      matchId: get("match"),
      player: get("player"),
      number: Number(get("number")),
    };
    return <IncidentScreen key={JSON.stringify(incident)} {...incident} />;
  }
  return (
    <Page title="No such screen">
      <Empty title="This address leads nowhere">
        Go to the <a href={href("")}>overview</a>.
      </Empty>
    </Page>
  );
}
