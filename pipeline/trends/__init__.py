"""Gives a measure of the code on each built day, and the rows behind each value.

Take `measure = "lines"`, `by = "team"`.

1. `definitions` checks the choice, which comes from a request or from codelake.toml.
2. `days` chooses the built days to show.
3. `recorded` reads the *facts*, here files with their lines, from the validity intervals of the past. It gives each to
   the teams that owned its file, and adds them up for each day. One query does this for all days.
4. `series` turns those totals into one list of values for each team.

The tested share and the violations are in no table of the past, since each needs a day's whole graph. `measuring`
computes them for one day at a time and caches the result, and `measurer` does that in the background for a server.
"""
