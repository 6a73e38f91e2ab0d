import type { ComponentChildren } from "preact";
import { CorrectionsScreen } from "../corrections/CorrectionsScreen";
import { LevelScreen, LevelsScreen } from "../library/levels";
import { MatchesScreen, MatchScreen } from "../library/matches";
import { ProfileScreen, ProfilesScreen } from "../library/profiles";
import { FaultsScreen } from "../overview/faults";
import { OverviewScreen } from "../overview/OverviewScreen";
import { PlayerScreen } from "../player/PlayerScreen";
import { QueueScreen } from "../queue/QueueScreen";
import { href, type Route } from "../router";
import { Page } from "../ui/layout";
import { lazy } from "../ui/lazy";
import { Empty } from "../ui/states";

const IncidentScreen = lazy(
  async () => (await import("../incident/IncidentScreen")).IncidentScreen,
);

export const SECTIONS = [
  { screen: "", title: "Overview", below: ["faults"] },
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
  switch (screen) {
    case "":
      return <OverviewScreen />;
    case "faults":
      return <FaultsScreen />;
    case "queue":
      return <QueueScreen />;
    case "player":
      return <PlayerScreen key={get("id")} player={get("id")} />;
    case "incident": {
      if (!/^\d{1,9}$/.test(get("number"))) break;
      const incident = {
        matchId: get("match"),
        player: get("player"),
        number: Number(get("number")),
      };
      return <IncidentScreen key={JSON.stringify(incident)} {...incident} />;
    }
    case "corrections":
      return <CorrectionsScreen />;
    case "matches":
      return <MatchesScreen />;
    case "match":
      return <MatchScreen key={get("id")} matchId={get("id")} />;
    case "levels":
      return <LevelsScreen />;
    case "level":
      return <LevelScreen name={get("name")} build={get("build")} hash={get("hash")} />;
    case "profiles":
      return <ProfilesScreen />;
    case "profile":
      return <ProfileScreen name={get("name")} />;
  }
  return (
    <Page title="No such screen">
      <Empty title="This address leads nowhere">
        Go to the <a href={href("")}>overview</a>.
      </Empty>
    </Page>
  );
}
