// As for the communities of all flows.
CREATE INDEX unusual_community_id IF NOT EXISTS FOR (community:UnusualCommunity) ON (community.id)
