import { api } from "../api";
import { count, label, percent, plural } from "../format";
import { href } from "../router";
import { Bar } from "../ui/Bar";
import { Card } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";

export function DismissalRates() {
  const query = useQuery((options) => api.cases.getDismissalRates({}, options), []);
  return (
    <Card
      title="Dismissal rate by rule"
      hint="The share of decided incidents that were thrown out. A high rate points at the rule or the game."
    >
      <Loaded query={query}>
        {({ rules }) =>
          rules.length === 0 ? (
            <Empty title="Nothing has been decided yet" />
          ) : (
            <ul class="rates">
              {rules.map(({ rule, rate, decided, dismissed, gameBugs }) => (
                <li key={rule}>
                  <a href={href("queue", { rule, state: "all" })}>{label(rule)}</a>
                  <strong>{percent(rate)}</strong>
                  <Bar segments={[{ value: rate, colour: "accent" }]} max={1} />
                  <span class="muted small">
                    {count(dismissed)} dismissed, {plural(gameBugs, "game bug")}, of{" "}
                    {count(decided)}
                  </span>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
