// Record the start of a run, by the server's clock. Parameters: run (the fields of Run in toolkit/runs.py).
CREATE (run:Run)
SET run = $run, run.started = datetime.realtime('Z')
