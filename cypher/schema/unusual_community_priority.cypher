// A listing reads the top communities of unusual flows without sorting them all.
CREATE INDEX unusual_community_priority IF NOT EXISTS FOR (community:UnusualCommunity) ON (community.priority)
