// Start writing a window that readers do not see yet. Parameters: id, flows, fingerprint, start, end.
CREATE (:NextWindow {id: $id, flows: $flows, fingerprint: $fingerprint, start: $start, end: $end, copied: false})
