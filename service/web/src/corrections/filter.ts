import type { CorrectionStatistics } from "../gen/surefoot/v1/reports_pb";
import type { ChosenPeriod } from "../ui/period";

export interface Filter {
  level: string;
  build: string;
  cause: string;
  mode: string;
  period: ChosenPeriod["period"];
}

/** One build's figures, or those of all builds. A comparison has two. */
export interface Side {
  name: string;
  filter: Filter;
  statistics: CorrectionStatistics;
}

/** Changes when the filter does. */
export function keyOf({ period, ...names }: Filter): string {
  return JSON.stringify([names, String(period.since?.seconds), String(period.until?.seconds)]);
}
