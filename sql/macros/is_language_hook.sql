CREATE OR REPLACE MACRO is_language_hook(language, name) AS
regexp_full_match(name, '__\w+__|constructor|(operator)?[ -/:-@\[-^|~]+') OR CASE language
    WHEN 'ruby' THEN regexp_full_match(
        name, 'initialize.*|inherited|included|extended|prepended|.*_missing\??|to_(s|str|a|ary|h|hash|i|proc|json|param)|as_json|each|hash|eql\?|inspect|call|coerce'
    )
    WHEN 'typescript' THEN regexp_full_match(name, 'toString|toJSON|valueOf|then|\[Symbol\..*')
    WHEN 'java' THEN name IN ('equals', 'hashCode', 'toString', 'clone', 'finalize', 'readObject', 'writeObject', 'readResolve', 'writeReplace')
    WHEN 'kotlin' THEN name IN ('equals', 'hashCode', 'toString', 'readResolve', 'writeReplace')
    WHEN 'csharp' THEN regexp_full_match(
        name, 'Equals|GetHashCode|ToString|Get(Async)?Enumerator|GetAwaiter|Deconstruct|Dispose(Async)?|~.*|((im|ex)plicit )?operator .*'
    )
    WHEN 'cpp' THEN regexp_full_match(name, '~.*|operator\W.*|c?r?(begin|end)|swap|w?[mM]ain|w?WinMain|DllMain|LLVMFuzzer\w+')
    WHEN 'c' THEN regexp_full_match(name, 'wmain|w?WinMain|DllMain|LLVMFuzzer\w+|PyInit_\w+|luaopen_\w+|Java_\w+')
    WHEN 'php' THEN regexp_full_match(name, '__\w+|jsonSerialize|offset(Get|Set|Exists|Unset)|count|getIterator|current|key|next|rewind|valid')
    WHEN 'go' THEN regexp_full_match(name, 'String|GoString|Error|Unwrap|ServeHTTP|(Unm|M)arshal\w+|Scan|Value')
    WHEN 'swift' THEN regexp_full_match(name, 'deinit|subscript|callAsFunction|append(Interpolation|Literal)|CodingKeys|[^\w\s]+')
    ELSE false
END;
COMMENT ON MACRO is_language_hook IS 'Whether the language or its standard library calls a method of that name by itself, as it does an operator.';
