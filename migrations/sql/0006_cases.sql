-- Cases, their logs and decisions, and what keeps the review queue up to date.

SET LOCAL lock_timeout = '2s';

CREATE TABLE cases (
    player           text PRIMARY KEY,
    folded_player    text NOT NULL DEFAULT '',  -- for searches: lower() depends on the locale
    state            text NOT NULL DEFAULT 'new' CHECK (state IN (
                         'new', 'in_review', 'confirmed', 'dismissed', 'game_bug',
                         'appealed', 'upheld', 'overturned')),
    last_step        integer NOT NULL DEFAULT 0,
    changed_at       timestamptz NOT NULL DEFAULT now(),

    -- The rest is a cache of the player's incidents that stand.
    risk             bigint NOT NULL DEFAULT 0,  -- hundredths of a point
    decays_at        timestamptz,  -- when time alone next changes the risk
    incidents        bigint NOT NULL DEFAULT 0,
    undecided        bigint NOT NULL DEFAULT 0,
    matches          bigint NOT NULL DEFAULT 0,
    rules            text[] NOT NULL DEFAULT '{}',
    last_incident_at timestamptz,
    is_queued        boolean NOT NULL GENERATED ALWAYS AS (state <> 'new' OR undecided > 0) STORED
);
CREATE INDEX cases_by_risk ON cases ((-risk), player);
CREATE INDEX cases_by_decay ON cases (decays_at);
CREATE INDEX cases_on_hold ON cases (player) WHERE state IN ('in_review', 'appealed');

CREATE TABLE case_steps (
    player    text NOT NULL REFERENCES cases ON DELETE CASCADE,
    number    integer NOT NULL,
    state     text NOT NULL,
    author    text NOT NULL,  -- '' for the service
    reason    text NOT NULL,
    taken_at  timestamptz NOT NULL DEFAULT statement_timestamp(),
    incidents bigint NOT NULL DEFAULT 0,  -- how many it decided
    PRIMARY KEY (player, number)
);

-- The latest decision on each incident. It outlives the incident, as the log does.
CREATE TABLE decided_incidents (
    player    text NOT NULL REFERENCES cases ON DELETE CASCADE,
    match_key bigint NOT NULL,
    number    bigint NOT NULL,
    rule      text NOT NULL,
    decision  text NOT NULL
              CHECK (decision IN ('confirmed', 'dismissed', 'game_bug', 'upheld', 'overturned')),
    PRIMARY KEY (player, match_key, number)
);

-- A log goes only with its whole case: in an erasure, or if it holds nothing but its opening line.
CREATE FUNCTION guard_case_steps() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND NOT EXISTS (SELECT FROM cases WHERE player = OLD.player)
       AND (OLD.number = 1 OR EXISTS (SELECT FROM erasures WHERE player = OLD.player)) THEN
        RETURN OLD;
    END IF;
    RAISE 'case_steps is append-only: only erasing the player deletes a log';
END
$$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON case_steps
    FOR EACH ROW EXECUTE FUNCTION guard_case_steps();
CREATE TRIGGER never_emptied BEFORE TRUNCATE ON case_steps EXECUTE FUNCTION guard_case_steps();

-- Players whose data neither expires nor can be erased. One may be listed twice.
CREATE VIEW held_players AS
SELECT player FROM holds
UNION ALL
SELECT player FROM cases WHERE state IN ('in_review', 'appealed');

-- The incidents that cases and risk scores are made of. `decision` is NULL until there is one.
CREATE VIEW standing_incidents AS
SELECT player, match_key, number, match_id, match_started_at, began_at, i.rule, moves,
       attempted, gained, decision
FROM reviewed_incidents i LEFT JOIN decided_incidents USING (player, match_key, number)
WHERE stands AND NOT EXISTS (SELECT FROM erasures e
                             WHERE e.player = i.player AND requested_at >= match_started_at);

-- Players whose case may be behind their incidents. A player can be here many times, so that a
-- match's write never waits for another's row, or for the refresh that is deleting one.
CREATE TABLE stale_cases (
    turn   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    player text NOT NULL
);
CREATE INDEX stale_cases_by_player ON stale_cases (player);

CREATE FUNCTION mark_stale_cases() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO stale_cases (player) SELECT DISTINCT player FROM changed;
    RETURN NULL;
END
$$;
CREATE TRIGGER added AFTER INSERT ON incidents
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION mark_stale_cases();
CREATE TRIGGER grown AFTER UPDATE ON incidents
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION mark_stale_cases();
CREATE TRIGGER deleted AFTER DELETE ON incidents
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION mark_stale_cases();

INSERT INTO stale_cases (player) SELECT DISTINCT player FROM incidents WHERE NOT shadow;

-- Faults that may hold back other incidents than they did. Finding the players is left for later.
CREATE TABLE changed_faults (fault_key bigint NOT NULL);

CREATE FUNCTION mark_changed_fault() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF ARRAY[OLD.state, NEW.state] && '{suspected, confirmed, lapsed}'
       AND (OLD.state, OLD.changed_at, OLD.max_spread)
           IS DISTINCT FROM (NEW.state, NEW.changed_at, NEW.max_spread) THEN
        INSERT INTO changed_faults VALUES (NEW.fault_key);
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER changed AFTER INSERT OR UPDATE ON faults
    FOR EACH ROW EXECUTE FUNCTION mark_changed_fault();
