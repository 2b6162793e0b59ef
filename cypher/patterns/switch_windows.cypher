// Make these the windows that readers see, and retire all others.
// Parameters: current (fingerprints), behind (of those whose accounts' copies are still to be written).
MATCH (window:Window|UnusualWindow|NextWindow)
WHERE window:NextWindow OR NOT window.fingerprint IN $current OR window.fingerprint IN $behind
WITH window, CASE WHEN NOT window.fingerprint IN $current THEN 'OldWindow'
                  WHEN window.flows = 'unusual' THEN 'UnusualWindow'
                  ELSE 'Window' END AS label
REMOVE window:$([other IN labels(window) WHERE other <> label])
SET window:$(label), window.copied = NOT window.fingerprint IN $behind
