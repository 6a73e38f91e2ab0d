-- The cells in which the game server's own pawn stood where the level has no floor or no room. It is
-- written as `trail` is.
ALTER TABLE player_minutes ADD off_level bytea NOT NULL DEFAULT '';
