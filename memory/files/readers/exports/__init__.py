"""One reader for each program's export of its conversations. Each yields `Said` turns."""
