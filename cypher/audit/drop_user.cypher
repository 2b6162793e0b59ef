// Take an analyst's sign-in away. What they decided stays. Parameters: name.
DROP USER $name
