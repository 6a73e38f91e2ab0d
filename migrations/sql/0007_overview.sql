-- Running totals for the overview and the list of matches, which cannot wait for every player's
-- every minute to be read. Triggers keep them, so replicas of the previous version do too. They name
-- no player.

SET LOCAL lock_timeout = '2s';

-- Summing what is stored already would stop all writes for as long as that took. Such matches are
-- read from `player_minutes` and `agreements` instead.
ALTER TABLE matches ADD is_summed boolean NOT NULL DEFAULT false;
ALTER TABLE matches ALTER is_summed SET DEFAULT true;
CREATE INDEX unsummed_matches ON matches (closed_at) WHERE NOT is_summed;

CREATE TABLE match_totals (
    match_key      bigint PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    players        bigint NOT NULL DEFAULT 0,
    play_time      double precision NOT NULL DEFAULT 0,  -- in seconds
    clean          bigint NOT NULL DEFAULT 0,
    desync         bigint NOT NULL DEFAULT 0,
    violation      bigint NOT NULL DEFAULT 0,
    unverified     bigint NOT NULL DEFAULT 0,
    compared       bigint NOT NULL DEFAULT 0,
    disagreed      bigint NOT NULL DEFAULT 0,

    -- The furthest minute that it has reached, and how many players have a row for that.
    last_minute    timestamptz NOT NULL DEFAULT '-infinity',
    last_players   bigint NOT NULL DEFAULT 0,
    -- Moves that came in, and the time that they took to. Both fade over half a minute.
    recent_moves   double precision NOT NULL DEFAULT 0,
    recent_seconds double precision NOT NULL DEFAULT 0,
    written_at     timestamptz NOT NULL
) WITH (fillfactor = 80);

-- The last day's play. What a sender streams ahead of the clock counts in the minute of its arrival.
CREATE TABLE match_minutes (
    minute       timestamptz NOT NULL,
    match_key    bigint NOT NULL,
    -- The greater of these is its number of players. The first misses those who were ahead of the
    -- clock, and the second those who were in no write together.
    entered      integer NOT NULL,
    most_at_once integer NOT NULL,
    clean        bigint NOT NULL,
    desync       bigint NOT NULL,
    violation    bigint NOT NULL,
    unverified   bigint NOT NULL,
    reasons      jsonb NOT NULL,
    PRIMARY KEY (minute, match_key)
) WITH (fillfactor = 80);

-- A row of `player_minutes` that came, with a sign of 1, or went, with -1. An update is both.
CREATE TYPE minute_change AS (
    sign integer, player text, minute timestamptz, played_ns bigint,
    clean bigint, desync bigint, violation bigint, unverified bigint, reasons jsonb
);

CREATE FUNCTION add_to_match_totals(match matches, changes minute_change[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    added   record;
    latest  record;
    joiners bigint;
BEGIN
    SELECT sum(sign * played_ns) / 1e9 AS play_time, sum(sign * clean) AS clean,
           sum(sign * desync) AS desync, sum(sign * violation) AS violation,
           sum(sign * unverified) AS unverified,
           sum(sign * (clean + desync + violation + unverified)) AS moves
    INTO added FROM unnest(changes);
    SELECT minute, sum(sign) AS players
    INTO latest FROM unnest(changes) GROUP BY minute ORDER BY minute DESC LIMIT 1;
    -- Those with no other row in the match. "+ 0" keeps the search off the index by match.
    SELECT coalesce(sum(sign), 0) INTO joiners
    FROM (SELECT player, max(sign) AS sign, array_agg(minute) AS minutes FROM unnest(changes)
          GROUP BY player HAVING min(sign) = max(sign)) AS changed
    WHERE (SELECT true FROM player_minutes
           WHERE player = changed.player AND minute > match.started_at - interval '1 minute'
             AND minute <> ALL (minutes) AND match_key + 0 = match.match_key LIMIT 1) IS NULL;

    INSERT INTO match_totals (match_key, written_at) VALUES (match.match_key, match.started_at)
    ON CONFLICT DO NOTHING;
    UPDATE match_totals
    SET players = players + joiners, play_time = play_time + added.play_time,
        clean = clean + added.clean, desync = desync + added.desync,
        violation = violation + added.violation, unverified = unverified + added.unverified,
        last_minute = greatest(last_minute, latest.minute),
        last_players = CASE WHEN latest.minute > last_minute THEN latest.players
                            WHEN latest.minute = last_minute THEN last_players + latest.players
                            ELSE last_players END,
        (recent_moves, recent_seconds) = (
            -- Rounded, since Postgres takes a number that fades to nothing for an error.
            SELECT round((recent_moves * (1 - passed / 30))::numeric, 6) + greatest(added.moves, 0),
                   recent_seconds * (1 - passed / 30) + passed
            FROM least(greatest(date_part('epoch', now() - written_at), 0), 30) AS passed),
        written_at = now()
    WHERE match_key = match.match_key;
END
$$;

CREATE FUNCTION add_to_match_minutes(match matches, changes minute_change[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH filed AS (
        SELECT *, least(minute, date_trunc('minute', now())) AS filed_at FROM unnest(changes)
        WHERE minute > now() - interval '1 day'
    ), by_reason AS (
        SELECT filed_at, key, sum(sign * value::bigint) AS moves
        FROM filed, jsonb_each(reasons) WHERE unverified > 0 GROUP BY filed_at, key
    )
    INSERT INTO match_minutes AS stored
    SELECT filed_at, match.match_key, coalesce(sum(sign) FILTER (WHERE minute = filed_at), 0),
           count(DISTINCT player) FILTER (WHERE sign = 1), sum(sign * clean), sum(sign * desync),
           sum(sign * violation), sum(sign * unverified),
           (SELECT coalesce(jsonb_object_agg(key, moves), '{}') FROM by_reason
            WHERE by_reason.filed_at = filed.filed_at AND moves <> 0)
    FROM filed GROUP BY filed_at
    ON CONFLICT (minute, match_key) DO UPDATE
    SET entered = stored.entered + excluded.entered,
        most_at_once = greatest(stored.most_at_once, excluded.most_at_once),
        clean = stored.clean + excluded.clean, desync = stored.desync + excluded.desync,
        violation = stored.violation + excluded.violation,
        unverified = stored.unverified + excluded.unverified,
        reasons = add_counts(stored.reasons, excluded.reasons);
END
$$;

CREATE FUNCTION sum_player_minutes() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    by_match refcursor;
    key      bigint;
    changes  minute_change[];
    match    matches;
BEGIN
    -- Matches go in order, so that two erasures cannot deadlock.
    IF TG_OP = 'UPDATE' THEN
        OPEN by_match FOR
        SELECT match_key, array_agg((sign, player, minute, played_ns, clean, desync, violation,
                                     unverified, reasons)::minute_change)
        FROM (SELECT 1 AS sign, * FROM changed UNION ALL SELECT -1, * FROM replaced) AS either
        GROUP BY match_key ORDER BY match_key;
    ELSE
        OPEN by_match FOR
        SELECT match_key, array_agg((CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END, player, minute,
                                     played_ns, clean, desync, violation, unverified,
                                     reasons)::minute_change)
        FROM changed GROUP BY match_key ORDER BY match_key;
    END IF;
    LOOP
        FETCH by_match INTO key, changes;
        EXIT WHEN NOT FOUND;
        SELECT * INTO match FROM matches WHERE match_key = key;
        CONTINUE WHEN NOT FOUND;
        PERFORM add_to_match_totals(match, changes);
        -- A deleted row does not say in which minutes it arrived.
        IF match.is_summed AND TG_OP <> 'DELETE' THEN
            PERFORM add_to_match_minutes(match, changes);
        END IF;
    END LOOP;
    CLOSE by_match;
    RETURN NULL;
END
$$;
CREATE TRIGGER added AFTER INSERT ON player_minutes
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION sum_player_minutes();
CREATE TRIGGER grown AFTER UPDATE ON player_minutes
    REFERENCING OLD TABLE AS replaced NEW TABLE AS changed EXECUTE FUNCTION sum_player_minutes();
CREATE TRIGGER deleted AFTER DELETE ON player_minutes
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION sum_player_minutes();

-- Adds the rows named `changed` to their matches' totals, each times the trigger's argument.
CREATE FUNCTION sum_agreements() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO match_totals AS stored (match_key, written_at, compared, disagreed)
    SELECT match_key, started_at, TG_ARGV[0]::integer * moves, TG_ARGV[0]::integer * disagreed
    FROM (SELECT match_key, sum(moves) AS moves, sum(disagreed) AS disagreed,
                 (SELECT started_at FROM matches WHERE match_key = changed.match_key)
          FROM changed GROUP BY match_key) AS summed
    WHERE started_at IS NOT NULL ORDER BY match_key
    ON CONFLICT (match_key) DO UPDATE
    SET compared = stored.compared + excluded.compared,
        disagreed = stored.disagreed + excluded.disagreed;
    RETURN NULL;
END
$$;
CREATE TRIGGER added AFTER INSERT ON agreements
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION sum_agreements(1);
CREATE TRIGGER grown_from AFTER UPDATE ON agreements
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION sum_agreements('-1');
CREATE TRIGGER grown_to AFTER UPDATE ON agreements
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION sum_agreements(1);
CREATE TRIGGER deleted AFTER DELETE ON agreements
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION sum_agreements('-1');
