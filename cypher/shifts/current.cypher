// One level's rank shifts as the last whole run stored them. No row if they were found with other settings.
// Parameters: level, settings
// Columns: outdated (whether the ledger has changed since), keys (of the comparisons, in time's order), remarks, charts
MATCH (workspace:Workspace), (analysis:ShiftAnalysis {level: $level, settings: $settings})
RETURN analysis.revision <> coalesce(workspace.revision, '') AS outdated, analysis.keys AS keys,
       analysis.remarks AS remarks, analysis.portrait AS charts
