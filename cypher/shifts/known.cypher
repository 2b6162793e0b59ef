// The ledger's revision, and the charts that the last run drew, which the next may use again.
// Columns: revision, charts ([the comparison's key, its chart data] for each level)
MATCH (workspace:Workspace)
RETURN coalesce(workspace.revision, '') AS revision,
       COLLECT { MATCH (analysis:ShiftAnalysis) RETURN [analysis.portrait_key, analysis.portrait] } AS charts
