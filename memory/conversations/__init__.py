"""Who said what: turns, from chat messages and from conversations written as one text."""
