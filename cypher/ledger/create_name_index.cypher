// Only for ledgers that have names. Words are indexed as they are written; the search spells out their variants.
CREATE FULLTEXT INDEX account_text IF NOT EXISTS FOR (account:Account) ON EACH [account.name, account.owner]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}
