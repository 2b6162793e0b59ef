// The communities of some windows that hold any of some accounts.
// Parameters: windows (maps of prefix, with which its communities' ids begin, and fingerprint), accounts.
// Columns: id, fingerprint, size, pattern, gae_pattern, accounts (those asked for).
UNWIND $windows AS window
MATCH (community:Community|UnusualCommunity)
USING INDEX SEEK community:Community(id) USING INDEX SEEK community:UnusualCommunity(id)
WHERE community.id STARTS WITH window.prefix
WITH window, community, [account IN community.accounts WHERE account IN $accounts] AS accounts
WHERE accounts <> [] AND community.fingerprint = window.fingerprint
RETURN community.id AS id, window.fingerprint AS fingerprint, community.size AS size, community.pattern AS pattern,
       community.gae_pattern AS gae_pattern, accounts
ORDER BY id
