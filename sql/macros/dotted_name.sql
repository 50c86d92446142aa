CREATE OR REPLACE MACRO dotted_name(written) AS
trim(regexp_replace(
    regexp_replace(
        regexp_replace(written, '([\w>?!])\([^()]*\)$', '\1'),
        '<(?:[^<>]|<[^<>]*>)*>|\[[^\[\]]*\]|[(*)]', '', 'g'
    ),
    '(?:\.prototype|\.self)?\.(#?)|[:/\\]+\.?|#', '.\1', 'g'
), '.');
COMMENT ON MACRO dotted_name IS 'A name with dots for all separators, and without parameters or type arguments: `Shop::Cart#add(int)` gives `Shop.Cart.add`.';
