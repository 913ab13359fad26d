"""How well trees predict public tables, beside other tools. The tables are not shipped; see `tables`."""
