"""Fitting the autoencoders: to generated examples, to a ledger's communities and to analysts' corrections."""
