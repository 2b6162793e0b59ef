// Hold the workspace until the transaction ends, against commands on other machines.
MERGE (lock:Lock {name: 'workspace'})
SET lock.since = datetime()
