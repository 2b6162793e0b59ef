// Start writing a window. Parameters: window (its id), start, end.
CREATE (:Window {id: $window, start: $start, end: $end})
