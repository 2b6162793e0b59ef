// Tell readers that a run's results are about to be committed, or that this is over. Parameters: is_switching.
MERGE (switch:Lock {name: 'switch'})
SET switch.since = CASE WHEN $is_switching THEN datetime.realtime() END
