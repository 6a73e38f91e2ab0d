import { api } from "../api";
import { bytes, count, place, quantity, shortHash } from "../format";
import type { GetLevelPreviewResponse, LevelSummary } from "../gen/surefoot/v1/overview_pb";
import { href, links } from "../router";
import { Badge, Card, Page, Stat } from "../ui/layout";
import { lazy } from "../ui/lazy";
import { Listing, useListing } from "../ui/Listing";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { Name, When } from "../ui/text";

const LevelPreview = lazy(async () => (await import("../scene/LevelPreview")).LevelPreview);

export function LevelsScreen() {
  const query = useListing((page, options) => api.overview.listLevels(page, options));
  return (
    <Page
      title="Levels"
      subtitle="The collision that moves are judged against. Open one to see it."
    >
      <Card flush>
        <Listing query={query}>
          {({ levels }) =>
            levels.length > 0 ? (
              <LevelTable levels={levels} />
            ) : (
              <Empty title="No level has been uploaded">
                Until one is, whatever depends on geometry is unverified. Upload one with{" "}
                <code>surefoot level upload</code>.
              </Empty>
            )
          }
        </Listing>
      </Card>
    </Page>
  );
}

function LevelTable({ levels }: { levels: LevelSummary[] }) {
  return (
    <Table
      label="Levels"
      rows={levels}
      columns={[
        {
          title: "Level",
          cell: ({ name, build, hash }) => (
            <Name text={name} href={links.level(name, build, hash)} />
          ),
        },
        {
          title: "Build",
          cell: ({ build }) => (build ? <Name text={build} /> : <span class="muted">Any</span>),
        },
        {
          title: "Made from",
          cell: (it) => (it.approximate ? <Badge tone="warn">Render meshes</Badge> : "Collision"),
        },
        { title: "Version", cell: ({ hash }) => <code title={hash}>{shortHash(hash)}</code> },
        { title: "Size", kind: "number", cell: ({ size }) => bytes(size) },
        { title: "Matches", kind: "number", cell: ({ matches }) => count(matches) },
        { title: "Uploaded", kind: "number", cell: ({ uploadTime }) => <When time={uploadTime} /> },
      ]}
    />
  );
}

export function LevelScreen({ name, build, hash }: { name: string; build: string; hash: string }) {
  const query = useQuery((options) => api.overview.getLevelPreview({ hash }, options), [hash]);
  return (
    <Page
      title={name || "Level"}
      trail={[{ text: "Levels", href: href("levels") }]}
      subtitle={
        <>
          Version <code title={hash}>{shortHash(hash)}</code>
          {build && (
            <>
              , for build <Name text={build} />
            </>
          )}
        </>
      }
      actions={
        <>
          <a class="button" href={href("matches", { level: name, build })}>
            Its matches
          </a>
          <a class="button" href={href("corrections", { level: name, build })}>
            Its corrections
          </a>
        </>
      }
    >
      <Loaded query={query}>
        {(preview) => (
          <>
            <Figures preview={preview} />
            <Card>
              <LevelPreview preview={preview} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ preview }: { preview: GetLevelPreviewResponse }) {
  const { boundsMin: min, boundsMax: max } = preview;
  const metres = (axis: "x" | "y" | "z") =>
    quantity(((max?.[axis] ?? 0) - (min?.[axis] ?? 0)) / 100);
  return (
    <dl class="stats">
      <Stat
        label="Extent"
        value={`${metres("x")} × ${metres("y")} × ${metres("z")} m`}
        hint={`from (${place(min)}) to (${place(max)}) cm`}
      />
      <Stat label="Placed shapes" value={count(preview.instances)} />
      <Stat
        label="Mesh triangles"
        value={count(preview.triangleCount)}
        hint="with instances applied"
      />
    </dl>
  );
}
