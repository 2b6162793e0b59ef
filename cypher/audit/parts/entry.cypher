// Each `entry` without its evidence. Its time goes as a number, since the driver is slow to read a datetime.
// Columns: node, entry (pairs of a property and its value), at (epoch microseconds; null if it was damaged).
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE NOT key IN ['evidence', 'at'] | [key, entry[key]]] AS entry,
       CASE WHEN entry.at IS :: ZONED DATETIME THEN entry.at.epochSeconds * 1000000 + entry.at.microsecond END AS at
