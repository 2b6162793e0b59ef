// A listed person or firm is stored once, however many lists say the same of them.
CREATE CONSTRAINT listed_digest IF NOT EXISTS FOR (listed:Listed) REQUIRE listed.digest IS UNIQUE
