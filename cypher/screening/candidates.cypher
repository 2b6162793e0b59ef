// The listed who share enough keys with some names to be worth comparing, and how many entries have each of their words.
// Parameters: keys, words, fewest (the words of the shortest name, up to 2), version (of the keys).
// Columns: entries (as in entries.cypher), counts (pairs of a word and its entries), total.
RETURN COLLECT {
         MATCH (e:Listed)
         WHERE e.version <> $version
            OR size([key IN e.keys WHERE key IN $keys]) >= CASE WHEN $fewest < 2 THEN 1 ELSE e.fewest END
         RETURN [e.name, e.lists, e.kind, coalesce(e.aliases, []), coalesce(e.born, [])]
       } AS entries,
       COLLECT {
         MATCH (e:Listed)
         UNWIND [word IN e.words WHERE word IN $words] AS word
         WITH word, count(*) AS entries
         RETURN [word, entries]
       } AS counts,
       COUNT { (:Listed) } AS total
