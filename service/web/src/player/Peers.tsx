import { count, milliseconds, percent, plural, quantity } from "../format";
import type { PeerComparison } from "../gen/surefoot/v1/audit_pb";
import type { CorrectionStatistics } from "../gen/surefoot/v1/reports_pb";
import { Bar } from "../ui/Bar";
import { Card } from "../ui/layout";

interface Props {
  peers: PeerComparison | undefined;
  corrections: CorrectionStatistics | undefined;
}

export function Peers({ peers, corrections }: Props) {
  const causes = corrections?.byCause ?? [];
  return (
    <Card
      title="Corrections beside their peers"
      hint="Honest disagreements with the server, in a minute"
    >
      <div class="stack">
        {peers?.players ? (
          <Comparison peers={peers} />
        ) : (
          <p class="muted">Nobody with a like round trip played enough in this period.</p>
        )}
        {causes.length > 0 && (
          <p class="muted small">
            Their causes:{" "}
            {causes
              .map((it) => `${it.label.replaceAll("_", " ")} (${count(it.episodes)})`)
              .join(", ")}
            .
          </p>
        )}
      </div>
    </Card>
  );
}

function Comparison({ peers }: { peers: PeerComparison }) {
  const rates = [
    { name: "This player", value: peers.perMinute, colour: "accent" },
    { name: "Peers' median", value: peers.medianPerMinute, colour: "unverified" },
    { name: "Peers' 90th percentile", value: peers.p90PerMinute, colour: "unverified" },
  ];
  const max = Math.max(...rates.map(({ value }) => value));
  const link =
    peers.roundTrip > 0
      ? `with a round trip of ${milliseconds(peers.minRoundTrip)} to ${milliseconds(peers.maxRoundTrip)}. Their own is ${milliseconds(peers.roundTrip)}`
      : "whose round trip, like theirs, was not reported";
  return (
    <>
      <ul class="rates">
        {rates.map((rate) => (
          <li key={rate.name}>
            {rate.name}
            <strong>{quantity(rate.value)}</strong>
            <Bar segments={[rate]} max={max} />
          </li>
        ))}
      </ul>
      <p>
        They are corrected more often than {percent(peers.rank)} of{" "}
        {plural(peers.players, "other player")} {link}.
      </p>
    </>
  );
}
