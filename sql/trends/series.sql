-- The frame of a trend's query. Each pair of braces takes another file of this folder.
WITH facts AS (FROM ({facts}) WHERE $repo IN ('', repo)),
split AS ({split})
{ending}
