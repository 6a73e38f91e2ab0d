import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";
import { ago, NONE, visible } from "../format";

/** Text that somebody else chose, such as an id. It cannot disturb the text around it. */
export function Name({ text, href }: { text: string; href?: string }) {
  const name = <bdi class="name">{visible(text) || NONE}</bdi>;
  return href && text ? <a href={href}>{name}</a> : name;
}

/** How long ago. The exact time is in the tooltip. */
export function When({ time }: { time: Timestamp | undefined }) {
  if (!time) return <>{NONE}</>;
  const date = timestampDate(time);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {ago(time)}
    </time>
  );
}

export function LevelAndBuild({ level, build }: { level: string; build: string }) {
  return (
    <>
      <Name text={level} />
      {build && (
        <p class="muted small">
          <Name text={build} />
        </p>
      )}
    </>
  );
}
