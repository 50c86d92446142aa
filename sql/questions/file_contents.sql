SELECT content_hash FROM files WHERE repo = $repo AND path = $path;
