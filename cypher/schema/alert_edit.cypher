// The desk reads again only the alerts whose standing has changed since it last looked.
CREATE INDEX alert_edit IF NOT EXISTS FOR (alert:Alert) ON (alert.edit)
