// Who can sign in to the server. Columns: user.
SHOW USERS YIELD user
RETURN user ORDER BY user
