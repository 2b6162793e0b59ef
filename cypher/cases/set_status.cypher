// Let alerts follow the audit log. Parameters: alerts (maps of id, status, reopened and news).
WITH [given IN $alerts | given.id] AS ids
MATCH (alert:Alert)
WHERE alert.id IN ids
WITH alert, [given IN $alerts WHERE given.id = alert.id][0] AS given
SET alert.status = given.status, alert.reopened = given.reopened, alert.news = given.news
