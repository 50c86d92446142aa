SELECT path, whole[greatest(1, start + 1 - $around):start] AS before, text AS passage,
       whole[start + length(text) + 1:start + length(text) + $around] AS after,
       start <= $around AND length(whole) <= start + length(text) + $around AS is_whole
FROM document_chunks JOIN (SELECT path, text AS whole FROM document_texts) USING (path)
WHERE chunk_id = $chunk_id OR path = $path
ORDER BY NOT contains(regexp_replace(text, '\s+', ' ', 'g'), $containing), start
LIMIT 1;
