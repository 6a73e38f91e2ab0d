import type { ComponentChildren } from "preact";
import {
  count,
  dateTime,
  decimal,
  label,
  milliseconds,
  NONE,
  percent,
  plural,
  visible,
} from "../format";
import type { Advantage, Incident } from "../gen/surefoot/v1/common_pb";
import type { GetIncidentResponse, NetworkConditions } from "../gen/surefoot/v1/evidence_pb";
import { href, links } from "../router";
import { Badge, Page, Stat } from "../ui/layout";
import { Name } from "../ui/text";
import { length, rounded } from "./words";

interface Props {
  answer: GetIncidentResponse;
  incident: Incident;
  children: ComponentChildren;
}

/** The sentence, and the figures behind it. */
export function Finding({ answer: { level, build, profile, network }, incident, children }: Props) {
  const { player, matchId, unit } = incident;
  const fact = (title: string, text: string, link?: string) =>
    text && (
      <span>
        {title} <Name text={text} href={link} />
      </span>
    );
  return (
    <Page
      title={incident.summary}
      trail={[
        { text: "Queue", href: href("queue") },
        { text: player, href: links.player(player) },
      ]}
      subtitle={
        <span class="incident-facts">
          <Badge tone="bad">{label(incident.rule)}</Badge>
          {incident.shadow && <Badge>In shadow</Badge>}
          {incident.heldBy > 0n && <Badge tone="warn">Held back</Badge>}
          {incident.approximateLevel && <Badge tone="warn">Approximate level</Badge>}
          <span>{dateTime(incident.time)}</span>
          {fact("Match", matchId, links.match(matchId))}
          {fact("Level", level)}
          {fact("Build", build)}
          {fact("Profile", profile)}
        </span>
      }
    >
      <Reservations incident={incident} />
      <dl class="stats incident-stats">
        <Stat
          label="Measured"
          value={amount(incident.measured, unit)}
          hint={`The limit is ${amount(incident.limit, unit)}`}
        />
        <Stat label="Violations" value={plural(incident.moves, "move")} hint={lasting(incident)} />
        <Worth advantage={incident.advantage} />
        {network && <Link network={network} />}
      </dl>
      {children}
    </Page>
  );
}

function amount(value: number, unit: string): string {
  // Counted things come in the plural, as in "fields".
  const fitting = value === 1 ? unit.replace(/^([a-z]{3,})s$/, "$1") : unit;
  return `${rounded(value)}\u00a0${visible(fitting)}`.trim();
}

function lasting({ fromTimestamp, toTimestamp }: Incident): string | undefined {
  const seconds = toTimestamp - fromTimestamp;
  return seconds > 0 && seconds < Infinity
    ? `Over ${amount(seconds, "s")} of the client's clock`
    : undefined;
}

function Reservations({ incident: { shadow, heldBy, approximateLevel } }: { incident: Incident }) {
  const reservations = [
    shadow && "Its rule is in shadow, so it counts against nobody.",
    heldBy > 0n &&
      `Fault ${heldBy} holds it back: the level or the profile is in doubt, so for now it counts against nobody.`,
    approximateLevel &&
      "The level was made from render meshes, which may not be what the game collides with.",
  ].filter(Boolean);
  return reservations.length > 0 ? <p class="notice warn">{reservations.join(" ")}</p> : null;
}

function Worth({ advantage }: { advantage: Advantage | undefined }) {
  if (!advantage) return <Stat label="Gained" value={NONE} hint="The match reports no outcomes" />;
  const { attempted, gained, unit } = advantage;
  const text = (value: number) => (unit === "cm" ? length(value) : amount(value, unit));
  if (attempted === 0) return <Stat label="Gained" value={NONE} hint="No ground was at stake" />;
  return <Stat label="Gained" value={text(gained)} hint={`Of ${text(attempted)} attempted`} />;
}

function Link({
  network: { roundTrip, loss, longestSilence, moveRate },
}: {
  network: NetworkConditions;
}) {
  return (
    <>
      <Stat
        label="Round trip"
        value={roundTrip > 0 ? milliseconds(roundTrip) : NONE}
        hint={`${roundTrip > 0 ? "" : "Not reported · "}${moveRate < 10 ? decimal(moveRate) : count(Math.round(moveRate))} moves a second`}
      />
      <Stat
        label="Loss"
        value={percent(loss)}
        hint={
          longestSilence > 0
            ? `Longest silence ${milliseconds(longestSilence)}`
            : "Arrivals are not timed"
        }
      />
    </>
  );
}
