"""A case as the goAML report that many countries' financial intelligence units take."""
