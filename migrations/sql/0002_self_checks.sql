-- Shadow incidents, advantages, notes, and what the service needs to check itself.

ALTER TABLE incidents
    ADD shadow         boolean NOT NULL DEFAULT false,
    -- What it was worth. All three are NULL unless the match reports the server's outcomes.
    ADD attempted      double precision,
    ADD gained         double precision,
    ADD advantage_unit text,
    -- The rest is what a fault is matched against, and is NULL or empty in older rows.
    ADD profile        text,
    ADD spread         double precision,  -- from x, y, z to its furthest violation
    -- The modes in which the server's own outcome disagreed with the reference at the time.
    ADD disputed_modes text[] NOT NULL DEFAULT '{}';

-- The cells of the level that the player crossed without a violation, at about a byte for each.
-- Two trails joined end to end are a trail.
ALTER TABLE player_minutes ADD trail bytea NOT NULL DEFAULT '';

CREATE INDEX matches_by_start ON matches (started_at);

-- Written ahead of the durable sequence and partitioned, both as incidents are.
CREATE TABLE notes (
    match_started_at timestamptz NOT NULL,
    began_at         timestamptz NOT NULL,
    match_key        bigint NOT NULL,
    number           bigint NOT NULL,
    occurrences      bigint NOT NULL,
    from_timestamp   real NOT NULL,
    to_timestamp     real NOT NULL,
    player           text NOT NULL,
    pattern          text NOT NULL,
    summary          text NOT NULL,
    PRIMARY KEY (player, match_key, number, match_started_at)
) PARTITION BY RANGE (match_started_at);

-- The server's outcomes, held against the reference. A row spans a whole match.
CREATE TABLE agreements (
    match_started_at timestamptz NOT NULL,
    match_key        bigint NOT NULL,
    moves            bigint NOT NULL,
    disagreed        bigint NOT NULL,
    -- Summed in whole micrometres, so that the sum does not depend on where commits fell.
    error_um         bigint NOT NULL,
    max_error        real NOT NULL,
    player           text NOT NULL,
    profile          text NOT NULL,
    mode             text NOT NULL,
    PRIMARY KEY (match_key, player, profile, mode, match_started_at)
) PARTITION BY RANGE (match_started_at);

-- Where the reference seems to be wrong, rather than the players.
CREATE TABLE faults (
    fault_key    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    level        text NOT NULL,
    build        text NOT NULL,
    level_hash   text NOT NULL,

    -- A level fault is a cube.
    x            double precision,
    y            double precision,
    z            double precision,
    half_extent  double precision,
    max_spread   double precision,  -- an incident that went further is not explained by it
    -- A profile fault is one mode of one version of a profile.
    profile      text,
    profile_hash text,  -- '' for a built-in profile
    mode         text,

    -- What the evidence says, and what an operator says, which prevails.
    finding      text NOT NULL DEFAULT 'cleared'
                 CHECK (finding IN ('suspected', 'doubted', 'cleared', 'lapsed')),
    decision     text CHECK (decision IN ('confirmed', 'dismissed')),
    state        text NOT NULL GENERATED ALWAYS AS (coalesce(decision, finding)) STORED,
    comment      text NOT NULL DEFAULT '',
    found_at     timestamptz NOT NULL DEFAULT now(),
    changed_at   timestamptz NOT NULL DEFAULT now(),  -- when `finding` last changed
    decided_at   timestamptz,

    -- The evidence. All but `matches` count players.
    failed       bigint NOT NULL DEFAULT 0,
    counted      bigint NOT NULL DEFAULT 0,
    backed       bigint NOT NULL DEFAULT 0,
    exposed      bigint NOT NULL DEFAULT 0,
    matches      bigint NOT NULL DEFAULT 0,

    CHECK ((x IS NULL) <> (mode IS NULL))
);
CREATE INDEX faults_by_level ON faults (level_hash, level, build);

-- When a player's failures first upheld a fault of a level and build. They count only for a while.
CREATE TABLE witnesses (
    level_hash text NOT NULL,
    level      text NOT NULL,
    build      text NOT NULL,
    player     text NOT NULL,
    since      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (player, level, build, level_hash)
);

-- One row, through which replicas take turns to review the evidence.
CREATE TABLE next_review (due_at timestamptz NOT NULL);
INSERT INTO next_review VALUES (now());

-- Incidents, each with the fault that holds it back. Nothing is written to an incident to hold it,
-- so a hold reaches back in time, ends with its fault, and cannot race with a match's writes.
CREATE VIEW reviewed_incidents AS
SELECT i.*, m.match_id, m.level, m.build, m.level_hash, explicable,
       CASE WHEN fault.holds THEN fault.fault_key END AS held_by,
       fault.fault_key IS NOT NULL AS is_at_fault,  -- even a doubted or lapsed one
       coalesce(fault.holds AND fault.mode IS NOT NULL, false) AS is_held_by_profile,
       NOT i.shadow AND fault.holds IS NOT TRUE AS stands
FROM incidents i
JOIN matches m USING (match_key)
-- No level or profile explains a clock or an impossible number, nor a move that both the game
-- server and the reference refused.
CROSS JOIN LATERAL (
    SELECT i.rule NOT IN ('clock', 'timestamp', 'input')
       AND (i.attempted > 0 AND i.gained = 0 AND i.disputed_modes = '{}') IS NOT TRUE
) AS could (explicable)
LEFT JOIN LATERAL (
    SELECT f.fault_key, f.mode,
           f.state IN ('suspected', 'confirmed')
               OR f.state = 'lapsed' AND i.began_at < f.changed_at AS holds
    FROM faults f
    WHERE explicable AND (f.level_hash, f.level, f.build) = (m.level_hash, m.level, m.build)
      AND f.state NOT IN ('cleared', 'dismissed')
      AND CASE WHEN f.mode IS NULL THEN
              i.x >= f.x - f.half_extent AND i.x < f.x + f.half_extent AND
              i.y >= f.y - f.half_extent AND i.y < f.y + f.half_extent AND
              i.z >= f.z - f.half_extent AND i.z < f.z + f.half_extent AND
              coalesce(i.spread, 0) <= f.max_spread
          ELSE
              -- Without outcomes the mode is not known, and the player has the benefit of that.
              (f.mode = ANY (i.disputed_modes) OR i.attempted IS NULL AND i.disputed_modes = '{}')
              AND f.profile = coalesce(i.profile, m.default_profile)
              AND f.profile_hash = coalesce((SELECT hash FROM match_profiles p
                                             WHERE p.match_key = m.match_key
                                               AND p.name = f.profile), '')
          END
    ORDER BY holds DESC, f.mode IS NULL, f.fault_key
    LIMIT 1
) AS fault ON true;

-- As before, with the new tables.
CREATE OR REPLACE FUNCTION ensure_partitions(moment timestamptz) RETURNS void
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    week   timestamptz := date_trunc('week', moment);
    parent text;
    child  text;
BEGIN
    PERFORM pg_advisory_xact_lock(x'73757265666f6f74'::bigint);
    FOREACH parent IN ARRAY
        ARRAY['player_minutes', 'episodes', 'incidents', 'notes', 'agreements']
    LOOP
        child := parent || to_char(week, '_YYYYMMDD');
        CONTINUE WHEN EXISTS (
            SELECT FROM pg_inherits JOIN pg_class ON pg_class.oid = inhrelid
            WHERE inhparent = parent::regclass AND relname = child
        );
        EXECUTE format('CREATE TABLE %I (LIKE %I INCLUDING ALL)', child, parent);
        EXECUTE format(
            'ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
            parent, child, week, week + interval '7 days'
        );
    END LOOP;
END
$$;
