// The transfers that have a risk. Columns: keys (where they lay at the last run), risks and flagged (null before they
// were kept).
MATCH (ranking:TransferRanking)
RETURN ranking.keys AS keys, ranking.risks AS risks, ranking.flagged AS flagged
