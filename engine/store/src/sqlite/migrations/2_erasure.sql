-- How often the session's log has been rewritten to erase a player.
ALTER TABLE heads ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
