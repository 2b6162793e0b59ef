// Give an analyst a sign-in. Parameters: name, password.
CREATE USER $name SET PASSWORD $password CHANGE NOT REQUIRED
