// Only for ledgers that bring their own ids. A generated id is found by its time.
CREATE INDEX transfer_id IF NOT EXISTS FOR ()-[transfer:TRANSFER]-() ON (transfer.id)
